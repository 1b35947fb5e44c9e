import { join, resolve } from "node:path";
import { isFolder, readUserText } from "../../../adapters/files/user-files.ts";
import { sendAnswer } from "../../../app/answer.ts";
import type { App } from "../../../app/app.ts";
import type { RunView } from "../../../app/run-view.ts";
import { userPath } from "../../../app/user-path.ts";
import { viewRun } from "../../../app/views/run.ts";
import { askToPush } from "../../../cli/ask-to-push.ts";
import { askPerson, attend, exitCodeOf, report } from "../../../cli/attend.ts";
import { commandFor } from "../../../cli/command.ts";
import { EXIT, type Invocation } from "../../../cli/invocation.ts";
import { field, heading } from "../../../cli/render/fields.ts";
import { safe } from "../../../cli/render/style.ts";
import { termFields } from "../../../cli/render/terms.ts";
import { laneOf, type RunFlags } from "../../../cli/run-flags.ts";
import { readStdin, wordsOrStdin } from "../../../cli/stdin.ts";
import { errorCode, explain, InputError } from "../../../kernel/errors.ts";
import { look } from "../../../operations/acting.ts";
import { notOnOffer } from "../machine/commands.ts";
import type { GoalTerms } from "../machine/state.ts";
import { EDIT_PLAN, PLAN_GOAL } from "../operations.ts";
import { proposedIn } from "../plan.ts";
import { goalState } from "../record.ts";
import { changesIn, edited, writePlan } from "./editor.ts";
import { planLines } from "./render.ts";

type Flags = Omit<GoalTerms, "lane"> & RunFlags & { withRepo?: string[]; yes?: boolean };

export const plan = commandFor(
  PLAN_GOAL,
  async (invocation, { app, perform }, words: string[], flags: Flags) => {
    const { id, params } = await perform({
      ...flags,
      text: await goalIn(app, words),
      repos: flags.withRepo,
      lane: laneOf(flags),
      askToPush: invocation.interactive ? askToPush : undefined,
    });
    const style = invocation.progressStyle;
    invocation.tell([
      ...heading(style, { id, title: params.title }),
      ...params.repos.flatMap(({ repo }, index) => field(style, index ? "" : "reads", repo.root)),
      ...termFields(style, Object.values(params.agents)),
    ]);
    return settle(invocation, app, id, flags.wait);
  },
);

/** One word that names a file, or is plainly meant to, stands for that file's text. */
async function goalIn(app: App, words: string[]): Promise<string> {
  const [word = "", ...more] = words;
  const mayBePath = more.length === 0 && word !== "-" && word.length < 256 && !word.includes("\n");
  const path = mayBePath && userPath(app, word);
  const text = path && !isFolder(path) ? readUserText(path) : null;
  if (text !== null) return text.replace(/\r\n?/g, "\n");
  if (path && (isFolder(path) || /^[^\s:]+\.(md|markdown|txt)$/i.test(word)))
    throw new InputError(
      "unknown_file",
      `There is no file ${word}. Check the path, or give the goal in words.`,
    );
  return (await wordsOrStdin(words)).join(" ");
}

/** Runs a goal until its plan is accepted or must be left. An accepted plan is a success. */
async function settle(
  invocation: Invocation,
  app: App,
  id: string,
  wait: boolean,
): Promise<number> {
  for (;;) {
    const attended = await attend(invocation, app, id, { skipTimers: !wait, asks: false });
    const { run } = attended;
    if (run.reason?.code === "queued") return report(invocation, { run, exitCode: EXIT.succeeded });
    if (!run.question || !invocation.interactive || attended.exitCode !== EXIT.waiting)
      return report(invocation, attended);
    const isPlan = run.reason?.code === "confirm_plan";
    const exitCode = await (isPlan ? askAboutPlan(invocation, app, run) : askPerson(app, run));
    if (exitCode !== null) return report(invocation, { run: await viewRun(app, id), exitCode });
  }
}

/** Returns an exit code if the plan was left waiting. */
async function askAboutPlan(
  invocation: Invocation,
  app: App,
  run: RunView,
): Promise<number | null> {
  const { question, goal } = run;
  if (!question || !goal) return EXIT.waiting;
  invocation.tell([...planLines(invocation.progressStyle, goal), ""]);
  const { ask } = await import("../../../cli/ask.ts");
  const [accept, ...others] = question.options;
  const answer = await ask({
    ...question,
    reason: { ...question.reason, remedies: [] },
    details: [],
    options: [...(accept ? [accept] : []), { id: "edit", label: "Edit it" }, ...others],
  });
  if (answer === "later") return EXIT.waiting;
  if (answer === "interrupted") return exitCodeOf("SIGINT");
  if (answer.option !== "edit") await sendAnswer(app, run, answer);
  else
    await editInEditor(invocation, app, run).catch((error: unknown) => {
      if (!(error instanceof InputError)) throw error;
      invocation.tell(["", invocation.progressStyle.red(safe(error.message))]);
    });
  return null;
}

/** What was typed is kept in the file, and offered again, until it is a plan or the person gives up. */
async function editInEditor(invocation: Invocation, app: App, run: RunView): Promise<void> {
  const { id } = run;
  const key = offeredUnder(run);
  const { plan: offered } = goalState(await app.engine.view(id));
  const file = join(app.home.runDir(id), `plan-${key}.yaml`);
  if (offered && readUserText(file) === null) writePlan(file, await proposedIn(app.world, offered));
  try {
    await EDIT_PLAN.run(app, { id, key, changes: changesIn(edited(invocation.env, file), file) });
  } catch (error) {
    if (errorCode(error) !== "invalid_plan") throw error;
    const message = `${explain(error).message} Your edit is kept: edit the plan again to put it right.`;
    throw new InputError("invalid_plan", message);
  }
}

function offeredUnder({ id, question }: RunView): string {
  if (question?.reason.code === "confirm_plan") return question.key;
  throw InputError.from(notOnOffer(id).refused);
}

export const edit = commandFor(
  EDIT_PLAN,
  async (invocation, { app, perform }, prefix: string, { from }: { from?: string }) => {
    const run = await look(app, prefix);
    const { id } = run;
    const key = offeredUnder(run);
    if (from !== undefined) {
      const text = from === "-" ? await readStdin() : readUserText(resolve(from));
      if (text === null) throw new InputError("unknown_file", `There is no file ${from}.`);
      await perform({ id, key, changes: changesIn(text, from) });
    } else if (invocation.interactive) await editInEditor(invocation, app, run);
    else
      throw new InputError("usage", "An editor needs a terminal. Give the plan with --from FILE.");
    if (invocation.interactive) return settle(invocation, app, id, true);
    return report(invocation, { run: await viewRun(app, id), exitCode: EXIT.succeeded });
  },
);
