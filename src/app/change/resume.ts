import { findRepository } from "../../effects/git/repository.ts";
import type { Resume } from "../../machines/change/commands.ts";
import type { Stage } from "../../machines/change/stages.ts";
import type { Lane } from "../../machines/change/state.ts";
import type { App } from "../app.ts";
import { loadConfig } from "../config/load.ts";
import { resolveToolchain } from "../toolchain/resolve.ts";
import { changeState } from "../views/run.ts";

export interface ResumeRequest {
  readonly retry?: boolean | undefined;
  readonly lane?: Lane | undefined;
  readonly check?: string | undefined;
  readonly setup?: string | undefined;
  readonly force?: boolean | undefined;
  readonly until?: Stage | undefined;
}

/** A run keeps its frozen config. Only what the person names now is changed. */
export async function resumeCommand(app: App, id: string, request: ResumeRequest): Promise<Resume> {
  const { retry, lane, check, setup, force, until } = request;
  const record = await app.engine.view(id);
  const { repo } = changeState(record).params.site;
  let toolchain = {};
  if (check || setup) {
    const here = await findRepository(app.cwd, app.env);
    const location = { ...repo, dir: here?.root === repo.root ? here.dir : "" };
    const resolved = resolveToolchain(location, await loadConfig(app.env, repo.root), request);
    toolchain = {
      ...(check && { checks: resolved.checks }),
      ...(setup && { setup: resolved.setup }),
    };
  }
  // `--force` overrides what is in the way now: a live owner, or else a gate.
  const atGate = ["low_confidence", "intake_review", "check_cannot_start"];
  const forces = force && atGate.includes(record.summary.reason?.code ?? "");
  const settings = { ...toolchain, ...(forces && { force }), ...(until && { until }) };
  return {
    type: "resume",
    ...(retry && { retry }),
    ...(lane && { lane }),
    ...(Object.keys(settings).length > 0 && { settings }),
  };
}
