import { checkoutOf } from "../../adapters/git/git.ts";
import { locationIn } from "../../adapters/git/repository.ts";
import type { App } from "../../app/app.ts";
import { loadConfig } from "../../app/config/load.ts";
import type { ResumeRequest } from "../../app/kind.ts";
import { checkTerms, resolveToolchain } from "../../app/toolchain/resolve.ts";
import type { ShellCommand } from "../../steps/workspace.ts";
import type { Resume } from "./machine/commands.ts";
import type { Stage } from "./machine/stages.ts";
import type { Lane, Reloadable } from "./machine/state.ts";
import { shipState } from "./record.ts";
import { reloadable } from "./start.ts";

/** The interfaces have checked the lane and the stage. */
export interface ChangeResumeRequest extends ResumeRequest {
  readonly lane?: Lane | undefined;
  readonly until?: Stage | undefined;
}

/** A run keeps its frozen config. Only what the person names now is changed. */
export async function resumeCommand(
  app: App,
  id: string,
  request: ChangeResumeRequest,
): Promise<Resume> {
  const { retry, lane, check, setup, force, until, reloadConfig } = request;
  const record = await app.engine.view(id);
  const { params, settings: frozen } = shipState(record);
  const { repo } = params.site;
  let toolchain = {};
  let config: Reloadable | undefined;
  if (check || setup || reloadConfig) {
    const location = await locationIn(repo, app.cwd, app.env);
    const current = await loadConfig(app.env, checkoutOf(repo));
    const resolved = resolveToolchain(location, current, request);
    // What the config does not name came from a flag or from detection, and it stays.
    const kept = <T extends ShellCommand>(commands: readonly T[], terms: Partial<T>): T[] =>
      commands.map((it) => ({ ...it, ...terms }));
    const namesCheck = check || (reloadConfig && (current.check || current.checks));
    const namesSetup = setup || (reloadConfig && current.setup);
    toolchain = {
      ...((check || reloadConfig) && {
        checks: namesCheck ? resolved.checks : kept(frozen.checks, checkTerms(current)),
      }),
      ...((setup || reloadConfig) && {
        setup: namesSetup
          ? resolved.setup
          : kept(frozen.setup, { timeoutMs: current.timeouts.setup }),
      }),
    };
    if (reloadConfig) config = reloadable(location, current);
  }
  // `--force` overrides what is in the way now: a live owner, or else a gate.
  const atGate = [
    "low_confidence",
    "intake_review",
    "check_cannot_start",
    "env_not_copied",
    "no_tests",
  ];
  const forces = force && atGate.includes(record.summary.reason?.code ?? "");
  const settings = { ...toolchain, ...(forces && { force }), ...(until && { until }) };
  return {
    type: "resume",
    ...(retry && { retry }),
    ...(lane && { lane }),
    ...(config && { config }),
    ...(Object.keys(settings).length > 0 && { settings }),
  };
}
