import type { App } from "../../../app/app.ts";
import { openApp } from "../../../app/open.ts";
import { untilReleased } from "../../../app/runs.ts";
import { viewRun } from "../../../app/views/run.ts";
import { type Attended, attend, drive, exitCodeOf, report } from "../../../cli/attend.ts";
import { EXIT, type Invocation } from "../../../cli/invocation.ts";
import { heading } from "../../../cli/render/fields.ts";
import type { RunFlags } from "../../../cli/run-flags.ts";
import { wordsOrStdin } from "../../../cli/stdin.ts";
import type { Reason } from "../../../kernel/errors.ts";
import { showRun } from "../../../kernel/remedy.ts";
import type { MergeMethod } from "../../../steps/forge.ts";
import { adoptBranch } from "../adopt.ts";
import { findChangeRun, findShippable } from "../find.ts";
import type { Verdict } from "../machine/verdicts.ts";
import { refuseOpenChange } from "../open.ts";
import { shipOf } from "../record.ts";
import { switchTo } from "../shelf.ts";
import { startChange } from "../start.ts";
import { acceptance, commitOf, diffOf, mergeOrder, offerAnew, revision, say } from "../verdicts.ts";
import { changeFlags, follow, goOn, type StartFlags } from "./do.ts";
import { diffLines, intakeLines, opening } from "./render.ts";

type Name = string | undefined;

const textOf = async (words: readonly string[]): Promise<string> =>
  (await wordsOrStdin(words)).join(" ");

export async function create(
  invocation: Invocation,
  words: string[],
  flags: StartFlags,
): Promise<number> {
  const text = await textOf(words);
  const app = openApp(invocation);
  await refuseOpenChange(app, text);
  const { id, params } = await startChange(app, {
    ...(await changeFlags(invocation, flags)),
    text,
    reviewIntake: true,
  });
  await switchTo(app, id);
  invocation.tell(opening(invocation.progressStyle, id, params));
  return toIntake(invocation, app, id, flags);
}

export async function clarify(
  invocation: Invocation,
  name: Name,
  words: string[],
  flags: RunFlags,
): Promise<number> {
  const app = openApp(invocation);
  // No name has a space in it, so that is the answer, for the active change.
  const isAnswer = name !== undefined && /\s|^-$/.test(name);
  const id = await findChangeRun(app, isAnswer ? undefined : name);
  const answers =
    (await textOf(isAnswer ? [name, ...words] : words)).trim() ||
    (await askedFor(invocation, app, id));
  if (answers) await say(app, id, { type: "clarify", words: answers });
  else return showIntake(invocation, app, id);
  return toIntake(invocation, app, id, flags);
}

async function askedFor(invocation: Invocation, app: App, id: string): Promise<string | null> {
  const { question, change } = await viewRun(app, id);
  if (!invocation.interactive || !question || change?.progress.intake !== "ready") return null;
  const answer = await (await import("../../../cli/ask.ts")).ask({ ...question, options: [] });
  return typeof answer === "string" ? null : answer.text;
}

/** Runs until the intake waits to be read, which is all that these commands set out to do. */
async function toIntake(
  invocation: Invocation,
  app: App,
  id: string,
  { wait }: RunFlags,
): Promise<number> {
  const signal = await drive(invocation, app, id, { skipTimers: !wait });
  if (!signal) return showIntake(invocation, app, id);
  return report(invocation, { run: await viewRun(app, id), exitCode: exitCodeOf(signal) });
}

async function showIntake(invocation: Invocation, app: App, id: string): Promise<number> {
  const run = await viewRun(app, id);
  if (!run.question || run.change?.progress.intake !== "ready")
    return report(invocation, { run, exitCode: EXIT[run.status] });
  invocation.print(run, (style) => ["", ...intakeLines(style, run)]);
  return run.reason?.code === "intake_review" ? EXIT.succeeded : EXIT.waiting;
}

export async function carryOn(
  invocation: Invocation,
  name: Name,
  flags: StartFlags,
): Promise<number> {
  const app = openApp(invocation);
  return report(invocation, await goOn(invocation, app, await findShippable(app, name), flags));
}

export async function adopt(
  invocation: Invocation,
  branch: Name,
  flags: StartFlags,
): Promise<number> {
  const app = openApp(invocation);
  const started = await adoptBranch(app, branch, {
    ...(await changeFlags(invocation, flags)),
    handsBack: invocation.interactive,
  });
  return report(invocation, await follow(invocation, app, started, flags));
}

export async function diff(
  invocation: Invocation,
  name: Name,
  flags: { stat?: boolean },
): Promise<number> {
  const app = openApp(invocation);
  const found = await diffOf(app, await findChangeRun(app, name), flags);
  invocation.print(found, (style) => diffLines(style, found.diff));
  return EXIT.succeeded;
}

/** Gives a change a verdict and runs what follows, unless another process has the change and does. */
async function pronounce(
  invocation: Invocation,
  name: Name,
  { wait }: RunFlags,
  verdictOn: (app: App, id: string) => Promise<Verdict>,
): Promise<Attended> {
  const app = openApp(invocation);
  const id = await findChangeRun(app, name);
  await say(app, id, await verdictOn(app, id));
  invocation.tell(heading(invocation.progressStyle, await viewRun(app, id)));
  if (await untilReleased(app, id)) return attend(invocation, app, id, { skipTimers: !wait });
  const run = await viewRun(app, id);
  return { run, exitCode: EXIT[run.status] };
}

export async function revise(
  invocation: Invocation,
  name: string,
  words: string[],
  flags: RunFlags,
): Promise<number> {
  const feedback = await textOf(words);
  return report(
    invocation,
    await pronounce(invocation, name, flags, (app) => revision(app, feedback)),
  );
}

export async function push(invocation: Invocation, name: Name, flags: RunFlags): Promise<number> {
  return report(invocation, await pronounce(invocation, name, flags, offerAnew));
}

export async function accept(invocation: Invocation, name: string): Promise<number> {
  const app = openApp(invocation);
  const id = await findChangeRun(app, name);
  await say(app, id, await acceptance(app, id));
  return report(invocation, { run: await viewRun(app, id), exitCode: EXIT.succeeded });
}

export async function reject(
  invocation: Invocation,
  name: string,
  words: string[],
): Promise<number> {
  const verdict = { type: "reject", words: (await textOf(words)).trim() || null } as const;
  const { run, exitCode } = await pronounce(invocation, name, { wait: true }, async () => verdict);
  return report(invocation, {
    run,
    exitCode: shipOf(run).rejected ? EXIT.succeeded : exitCode || EXIT.failed,
  });
}

export async function merge(
  invocation: Invocation,
  name: string,
  flags: RunFlags & { method?: MergeMethod; allowUnchecked?: boolean },
): Promise<number> {
  const attended = await pronounce(invocation, name, flags, async (app, id) =>
    mergeOrder(app, id, { ...flags, seen: (await commitOf(app, id)) ?? "" }),
  );
  const { id, status } = attended.run;
  const { merged, notMerged } = shipOf(attended.run);
  const dropped: Reason = {
    code: "merge_dropped",
    message: "The order was dropped.",
    remedies: [showRun(id)],
  };
  const declined = notMerged ?? (status === "succeeded" && !merged && dropped);
  if (!declined || status === "failed") return report(invocation, attended);
  invocation.fail({ ...declined, message: `It was not merged. ${declined.message}` });
  return EXIT.failed;
}
