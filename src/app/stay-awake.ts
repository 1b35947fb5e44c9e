import { keepAwake, sleepInhibitor } from "../adapters/process/awake.ts";
import type { Place } from "./app.ts";
import { loadConfig } from "./config/load.ts";

/** Keeps the machine from sleeping until the returned function is called, where it can and may. */
export async function stayAwake({ env }: Place, onRefused: () => void): Promise<() => void> {
  const inhibitor = sleepInhibitor(env);
  // A run goes on under its frozen config, so a mistake in today's must not stop it.
  const wanted =
    inhibitor &&
    (await loadConfig(env, null).then(
      ({ keep_awake }) => keep_awake,
      () => true,
    ));
  return inhibitor && wanted ? keepAwake(inhibitor, env, onRefused) : () => {};
}
