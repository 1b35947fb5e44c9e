import { findRun } from "../../../app/runs.ts";
import { viewRun } from "../../../app/views/run.ts";
import { askToPush } from "../../../cli/ask-to-push.ts";
import { attend, report } from "../../../cli/attend.ts";
import { commandFor } from "../../../cli/command.ts";
import { EXIT, type Invocation } from "../../../cli/invocation.ts";
import { steered } from "../../../cli/render/reason.ts";
import { printValidation, type Validated } from "../../../cli/render/validation.ts";
import { wordsOrStdin } from "../../../cli/stdin.ts";
import { STEER_RUN } from "../../../operations/steer.ts";
import { loadLoop } from "../load.ts";
import { START_LOOP } from "../operations.ts";
import { loopState } from "../record.ts";
import type { LoopFlags } from "../start.ts";
import { loopOpening } from "./render.ts";

export const start = commandFor(
  START_LOOP,
  async (invocation, { app, perform }, words: string[], flags: LoopFlags & { wait: boolean }) => {
    const { id, params } = await perform({
      ...flags,
      goalOrFile: (await wordsOrStdin(words)).join(" "),
      askToPush: invocation.interactive ? askToPush : undefined,
    });
    invocation.tell(loopOpening(invocation.progressStyle, id, params));
    return report(
      invocation,
      await attend(invocation, app, id, { skipTimers: !flags.wait, fromStart: true }),
    );
  },
);

export async function validate(invocation: Invocation, paths: string[]): Promise<number> {
  const files = await Promise.all(paths.map((path) => validated(invocation, path)));
  return printValidation(invocation, files);
}

export async function validated(invocation: Invocation, path: string): Promise<Validated> {
  const { definition, diagnostics } = await loadLoop(invocation, path);
  return { path, ok: definition !== null, diagnostics };
}

export const steer = commandFor(
  STEER_RUN,
  async (
    invocation,
    { app, perform },
    prefix: string,
    words: string[],
    flags: { standing?: boolean },
  ) => {
    const id = await findRun(app, prefix);
    // It refuses any other kind of run.
    loopState(await app.engine.view(id));
    const text = (await wordsOrStdin(words)).join(" ");
    const { said } = await perform({ id, text, standing: flags.standing });
    const run = await viewRun(app, id);
    invocation.print(run, () => steered(said, run));
    return EXIT.succeeded;
  },
);
