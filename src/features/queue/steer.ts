import type { App } from "../../app/app.ts";
import { findRun, untilReleased } from "../../app/runs.ts";
import { commitOf, requireCommit } from "../change/verdicts.ts";
import { asItStands, isSettled } from "./entries.ts";
import { findQueue } from "./find.ts";
import type { QueueCommand } from "./machine/commands.ts";
import { lineage } from "./machine/dependencies.ts";
import { entryOf } from "./machine/state.ts";
import type { PlanFlags } from "./plan.ts";
import { entriesOf, queueState } from "./record.ts";

/**
 * Has the queue hear a command, whoever runs it. A change that it lets go of midway is paused, so
 * that no operator takes it for one that crashed.
 */
export async function steerQueue(app: App, id: string, command: QueueCommand): Promise<void> {
  const { engine } = app;
  const before = queueState(await engine.view(id));
  await engine.send(id, command);
  const { entries, goals, jobs } = queueState(await engine.view(id));
  const skipped = entries.filter(({ state }) => state === "skipped");
  const dropped = goals.filter((it) => !it.isChecked && !jobs[it.id] && command.type === "stop");
  for (const { id: run } of [...skipped, ...dropped].filter((it) => before.jobs[it.id])) {
    await engine.send(run, { type: "pause" });
    await untilReleased(app, run);
  }
}

interface Landing extends Pick<PlanFlags, "method" | "allowUnchecked"> {
  readonly queue?: string | undefined;
  /** The changes to land, each with the commit that the person looked at. */
  readonly commits?: Readonly<Record<string, string | null>>;
  /** With no `commits`, these or else all, at the commits that they have now. */
  readonly only?: readonly string[] | undefined;
  readonly confirmed: boolean;
}

/** Gives the queue that has the changes, and the command that lands them. */
export async function landingOrder(
  app: App,
  flags: Landing,
): Promise<{ id: string; command: QueueCommand & { type: "merge" } }> {
  const seen = flags.commits && (await stillAt(app, flags.commits));
  const named = flags.commits ? Object.keys(flags.commits) : flags.only;
  const only = named ? await Promise.all(named.map((prefix) => findRun(app, prefix))) : null;
  const id = await findQueue(app, flags.queue, (queue) =>
    entriesOf(queue).some((entry) => (only ? only.includes(entry.id) : entry.branch !== null)),
  );
  const terms = { method: flags.method ?? null, allowUnchecked: flags.allowUnchecked ?? false };
  const settled = only ? await settledUnder(app, id, only) : {};
  const commits = { ...settled, ...(seen ?? (await commitsIn(app, id))) };
  const wanted = only && [...Object.keys(settled), ...only];
  return {
    id,
    command: {
      type: "merge",
      only: wanted,
      commits,
      ...terms,
      confirmed: flags.confirmed,
      wakes: true,
    },
  };
}

// A queue does not hear of a revision, a merge or a rejection, so these ask each change.

/** What these build on that the queue still takes for unmerged, with its commits. It learns better once it looks. */
async function settledUnder(
  app: App,
  queue: string,
  ids: readonly string[],
): Promise<Record<string, string>> {
  const record = await app.engine.view(queue);
  const state = queueState(record);
  const under = lineage(
    state,
    ids.flatMap((id) => entryOf(state, id) ?? []),
  );
  const found: Record<string, string> = {};
  for (const heard of entriesOf(record)) {
    const work = under.find(({ id }) => id === heard.id)?.standing?.work;
    if (!work || ids.includes(heard.id) || ["merged", "skipped"].includes(heard.state)) continue;
    if (isSettled(await asItStands(app, heard)))
      found[heard.id] = (await commitOf(app, heard.id)) ?? work.commit;
  }
  return found;
}

async function stillAt(
  app: App,
  commits: Readonly<Record<string, string | null>>,
): Promise<Record<string, string>> {
  const seen: Record<string, string> = {};
  for (const [prefix, commit] of Object.entries(commits)) {
    const id = await findRun(app, prefix);
    await requireCommit(app, id, commit);
    if (commit) seen[id] = commit;
  }
  return seen;
}

async function commitsIn(app: App, queue: string): Promise<Record<string, string>> {
  const commits: Record<string, string> = {};
  for (const { id, standing } of queueState(await app.engine.view(queue)).entries) {
    const commit = standing?.work && (await commitOf(app, id));
    if (commit) commits[id] = commit;
  }
  return commits;
}

/** Gives whether it stops at once, which it does if nobody runs it: there is then no work to wait for. */
export async function orderStop(app: App, id: string, atOnce: boolean): Promise<boolean> {
  const isRun = (await app.engine.view(id)).ownerPid !== null;
  const now = atOnce || !(isRun || app.holdersOf("operator:").length > 0);
  await steerQueue(app, id, { type: "stop", now, wakes: true });
  return now;
}
