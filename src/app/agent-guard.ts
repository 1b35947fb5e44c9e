import { statSync } from "node:fs";
import { errorCode, InputError } from "../kernel/errors.ts";
import { remedy } from "../kernel/remedy.ts";
import type { App, Place } from "./app.ts";
import { Home } from "./home.ts";

/**
 * Throws if this process was started by one of Drover's agents, unless the operation or the command is
 * `forAgents`. One that could move stages, change settings or answer for a person could pass its own work.
 */
export async function refuseAgents(
  place: Place & Pick<App, "kinds">,
  { name, forAgents }: { readonly name: string; readonly forAgents?: true | undefined },
): Promise<void> {
  if (forAgents || !(await isAgent(place))) return;
  const message = `An agent may not run \`${name}\`. Finish your step, and Drover moves the run on. Commands that only read are open to you.`;
  throw new InputError("not_for_agents", message, {
    remedies: [remedy("Have a change's documents read again", "refresh_change", { id: null })],
  });
}

/** An agent that works on Drover itself may test it, with a home that has none of its own runs. */
async function isAgent(place: Place & Pick<App, "kinds">): Promise<boolean> {
  const { env } = place;
  // Isolation puts a device in the token's place, and no clearing of variables undoes that.
  if (statSync(new Home(env).serverToken, { throwIfNoEntry: false })?.isCharacterDevice())
    return true;
  if (!env.DROVER_STEP || !env.DROVER_RUN) return false;
  const { engine } = (await import("./open.ts")).openApp(place);
  return engine.view(env.DROVER_RUN).then(
    () => true,
    (error: unknown) => errorCode(error) !== "unknown_run",
  );
}
