import { posix } from "node:path";
import { findRepository, type Location } from "../../adapters/git/repository.ts";
import type { Check } from "../../steps/proof.ts";
import type { Sandbox, ShellCommand } from "../../steps/workspace.ts";
import type { Place } from "../app.ts";
import { loadConfig } from "../config/load.ts";
import type { Config } from "../config/schema.ts";
import { type Detected, detectCheck, detectSetup } from "./detect.ts";
import { detectLesserChecks, detectOtherChecks } from "./other-checks.ts";

/** The value of `check` or `setup` that turns detection off. */
const NONE = "none";

export interface Toolchain {
  readonly checks: readonly Check[];
  readonly setup: readonly ShellCommand[];
}

/** A flag's command runs where it was typed. A config's runs at the root, or in its own path. */
export function resolveToolchain(
  location: Location,
  config: Config,
  flags: { check?: string | undefined; setup?: string | undefined } = {},
): Toolchain {
  const here = (command: string): Detected => ({ command, dir: location.dir });
  const atRoot = (command: string): Detected => ({ command, dir: "" });
  const perPath = Object.entries(flags.check ? {} : (config.checks ?? {}))
    .map(([path, command]) => ({
      command,
      dir: posix.normalize(`${path}/`).replace(/^\.\/|\/$/g, ""),
    }))
    .sort((a, b) => b.dir.length - a.dir.length);
  const own = perPath.find(({ dir }) => dir === "" || `${location.dir}/`.startsWith(`${dir}/`));
  const main = flags.check
    ? here(flags.check)
    : (own ?? (config.check ? atRoot(config.check) : detectCheck(location)));

  const isDetected = main && !flags.check && !own && !config.check;
  const others = flags.check
    ? []
    : (config.proof?.also ??
      (isDetected ? detectOtherChecks({ ...location, ...main }, main.command) : []));
  const terms = checkTerms(config);
  const checks = [
    ...(main
      ? [{ ...main, ...terms, onlyIfTouched: false, ...(others.length > 0 && { others }) }]
      : []),
    ...perPath.filter((it) => it !== main).map((it) => ({ ...it, ...terms, onlyIfTouched: true })),
  ].filter(({ command }) => command !== NONE);

  const stated = flags.setup ? here(flags.setup) : config.setup && atRoot(config.setup);
  const dirs = [location.dir, ...checks.map(({ dir }) => dir)];
  const setups = stated ? [stated] : dirs.flatMap((dir) => detectSetup({ ...location, dir }) ?? []);
  const setup = [...new Map(setups.map((it) => [it.dir, it])).values()]
    .filter(({ command }) => command !== NONE)
    .map((it) => ({ ...it, timeoutMs: config.timeouts.setup }));
  return { checks, setup };
}

/** How every check is run, whatever its command. */
export function checkTerms(config: Config): Omit<Check, "command" | "dir" | "onlyIfTouched"> {
  const { lock = null, reports = [], strength_budget: strengthMs } = config.proof ?? {};
  return {
    timeoutMs: config.timeouts.check,
    sandbox: checkSandbox(config),
    lock,
    reports,
    ...(strengthMs !== undefined && { strengthMs }),
  };
}

/** The sandbox for checks and builds, or null if the config turns it off. */
export function checkSandbox({ sandbox }: Config): Sandbox | null {
  const { checks, network = true, write = [], hide = [] } = sandbox;
  return checks ? { network, write, hide } : null;
}

/** What could stand in for tests. Empty if there is a check, or if the config says that there is none. */
export async function lesserChecks({ cwd, env }: Place): Promise<string[]> {
  const location = await findRepository(cwd, env);
  if (!location) return [];
  const config = await loadConfig(env, location.root);
  const settled =
    config.check !== undefined || resolveToolchain(location, config).checks.length > 0;
  return settled ? [] : detectLesserChecks(location);
}
