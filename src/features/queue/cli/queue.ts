import { resolve } from "node:path";
import { readUserText } from "../../../adapters/files/user-files.ts";
import type { App } from "../../../app/app.ts";
import { listItems } from "../../../app/markdown-list.ts";
import { openApp } from "../../../app/open.ts";
import { untilReleased } from "../../../app/runs.ts";
import { viewRun } from "../../../app/views/run.ts";
import { attend, report } from "../../../cli/attend.ts";
import { EXIT, type Invocation } from "../../../cli/invocation.ts";
import { heading } from "../../../cli/render/fields.ts";
import { safe } from "../../../cli/render/style.ts";
import { readStdin, wordsOrStdin } from "../../../cli/stdin.ts";
import { InputError } from "../../../kernel/errors.ts";
import { count } from "../../../kernel/text.ts";
import { changeFlags, type StartFlags } from "../../change/cli/do.ts";
import { type Addition, addToQueue } from "../add.ts";
import { findQueue, queueToSteer } from "../find.ts";
import { startQuestion } from "../machine/questions.ts";
import { startable } from "../machine/state.ts";
import { type PlanFlags, planFor } from "../plan.ts";
import { queueState } from "../record.ts";
import { landingOrder, orderStop, skipEntry, steerQueue } from "../steer.ts";
import { queueTerms } from "./render.ts";
import { askAtIntake, type HandOver, handOver, rehearseQueue } from "./start.ts";

async function shown(invocation: Invocation, app: App, id: string): Promise<number> {
  return report(invocation, { run: await viewRun(app, id), exitCode: EXIT.succeeded });
}

export async function status(invocation: Invocation): Promise<number> {
  const app = openApp(invocation);
  const id = await findQueue(app);
  invocation.tell(heading(invocation.progressStyle, await viewRun(app, id)));
  return shown(invocation, app, id);
}

export async function add(
  invocation: Invocation,
  words: string[],
  flags: StartFlags & { from?: string; after?: string[] },
): Promise<number> {
  const app = openApp(invocation);
  const texts = await textsOf(words, flags.from);
  const addition: Addition = {
    ...(await changeFlags(invocation, flags)),
    texts,
    after: flags.after ?? [],
  };
  const { queue, ids } = await addToQueue(app, addition);
  const { queue: facts, status: now } = await viewRun(app, queue);
  const entries = facts?.entries ?? [];
  invocation.print({ id: ids[0], ids, queue }, (style) => [
    ...entries.filter(({ id }) => ids.includes(id)).flatMap((entry) => heading(style, entry)),
    style.dim(
      `The queue holds ${count(entries.length, "change")}.${now === "running" ? "" : " `drover queue start` runs it."}`,
    ),
  ]);
  return EXIT.succeeded;
}

async function textsOf(words: string[], from: string | undefined): Promise<string[]> {
  if (from === undefined) return [(await wordsOrStdin(words)).join(" ")];
  if (words.length > 0)
    throw new InputError("usage", "Give a request or --from FILE, and not both.");
  const list = from === "-" ? await readStdin() : readUserText(resolve(from));
  if (list === null)
    throw new InputError(
      "unknown_file",
      `There is no file ${from}. Give the path of a Markdown list.`,
    );
  const items = listItems(list, from === "-" ? "stdin" : from);
  if (items.length > 0) return items;
  throw new InputError(
    "empty_request",
    `${from} has no open list item. Write each change as a line that starts with "- ".`,
  );
}

export async function start(
  invocation: Invocation,
  flags: PlanFlags & HandOver & { yes?: boolean; rehearse: boolean },
): Promise<number> {
  const app = openApp(invocation);
  const id = await findQueue(app);
  const state = queueState(await app.engine.view(id));
  const plan = await planFor(invocation, flags, state.confirmed ? state.plan : null);
  let confirmed = state.confirmed || flags.yes === true;
  invocation.tell([
    ...heading(invocation.progressStyle, await viewRun(app, id)),
    ...(await queueTerms(invocation.progressStyle, app, state, plan)),
  ]);
  if (flags.rehearse) await rehearseQueue(invocation, app, state);
  if (invocation.interactive) {
    const { ask } = await import("../../../cli/ask.ts");
    const answer = confirmed || (await ask(startQuestion(state, plan)));
    confirmed = answer === true || (typeof answer === "object" && answer.option === "yes");
    if (!confirmed) return answer === "interrupted" ? 130 : EXIT.waiting;
    const exitCode = await askAtIntake(invocation, app, state);
    if (exitCode !== null) return exitCode;
  }
  return handOver(invocation, app, id, {
    ...flags,
    command: { type: "start", plan, listed: startable(state), confirmed, wakes: true },
  });
}

export async function merge(
  invocation: Invocation,
  named: string | undefined,
  flags: Pick<PlanFlags, "method" | "allowUnchecked"> &
    HandOver & { yes?: boolean; only?: string[] },
): Promise<number> {
  const app = openApp(invocation);
  const { id, command } = await landingOrder(app, named, {
    ...flags,
    confirmed: flags.yes === true,
  });
  invocation.tell(heading(invocation.progressStyle, await viewRun(app, id)));
  return handOver(invocation, app, id, { ...flags, command });
}

export async function resume(
  invocation: Invocation,
  named: string | undefined,
  flags: { wait: boolean },
): Promise<number> {
  const app = openApp(invocation);
  const id = await queueToSteer(app, named);
  return handOver(invocation, app, id, { ...flags, command: { type: "resume" } });
}

export async function pause(invocation: Invocation, named: string | undefined): Promise<number> {
  const app = openApp(invocation);
  const id = await queueToSteer(app, named);
  await steerQueue(app, id, { type: "hold" });
  invocation.tell(["Paused. No further change begins until `drover queue resume`."]);
  return shown(invocation, app, id);
}

export async function skip(invocation: Invocation, prefix: string): Promise<number> {
  const app = openApp(invocation);
  const { id, change } = await skipEntry(app, prefix);
  invocation.tell([
    safe(`Skipped ${change}. Its work is kept, and \`drover queue add ${change}\` takes it back.`),
  ]);
  return shown(invocation, app, id);
}

export async function stop(
  invocation: Invocation,
  named: string | undefined,
  flags: { now?: boolean },
): Promise<number> {
  const app = openApp(invocation);
  return stopQueue(invocation, app, await queueToSteer(app, named), flags.now ?? false);
}

/** If nobody runs the queue there is no current change to wait for, and this process disarms its merges. */
export async function stopQueue(
  invocation: Invocation,
  app: App,
  id: string,
  now: boolean,
): Promise<number> {
  const isRun = (await app.engine.view(id)).ownerPid !== null;
  const isOver = await orderStop(app, id, now);
  if (isOver && !isRun) await attend(invocation, app, id, { skipTimers: true });
  else if (isOver) await untilReleased(app, id);
  else invocation.tell(["The queue ends once what is under way has finished."]);
  return shown(invocation, app, id);
}
