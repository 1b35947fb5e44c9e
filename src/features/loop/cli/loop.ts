import { openApp } from "../../../app/open.ts";
import { findRun } from "../../../app/runs.ts";
import { viewRun } from "../../../app/views/run.ts";
import { askToPush } from "../../../cli/ask-to-push.ts";
import { attend, report } from "../../../cli/attend.ts";
import { EXIT, type Invocation } from "../../../cli/invocation.ts";
import { printValidation, type Validated } from "../../../cli/render/validation.ts";
import { wordsOrStdin } from "../../../cli/stdin.ts";
import { loadLoop } from "../load.ts";
import { declared, type LoopFlags, startLoop } from "../start.ts";
import { steerLoop } from "../steer.ts";
import { loopOpening } from "./render.ts";

export async function start(
  invocation: Invocation,
  words: string[],
  flags: LoopFlags & { wait: boolean },
): Promise<number> {
  const app = openApp(invocation);
  const loop = await declared(app, (await wordsOrStdin(words)).join(" "), flags);
  const { id, params } = await startLoop(app, loop, {
    ...flags,
    askToPush: invocation.interactive ? askToPush : undefined,
  });
  invocation.tell(loopOpening(invocation.progressStyle, id, params));
  return report(
    invocation,
    await attend(invocation, app, id, { skipTimers: !flags.wait, fromStart: true }),
  );
}

export async function validate(invocation: Invocation, paths: string[]): Promise<number> {
  const files = await Promise.all(paths.map((path) => validated(invocation, path)));
  return printValidation(invocation, files);
}

export async function validated(invocation: Invocation, path: string): Promise<Validated> {
  const { definition, diagnostics } = await loadLoop(invocation, path);
  return { path, ok: definition !== null, diagnostics };
}

export async function steer(
  invocation: Invocation,
  prefix: string,
  words: string[],
  flags: { standing?: boolean },
): Promise<number> {
  const app = openApp(invocation);
  const id = await findRun(app, prefix);
  const said = await steerLoop(
    app,
    id,
    (await wordsOrStdin(words)).join(" "),
    flags.standing ?? false,
  );
  invocation.print(await viewRun(app, id), () => [said]);
  return EXIT.succeeded;
}
