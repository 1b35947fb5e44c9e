import type { App } from "../../app/app.ts";
import { findRun, untilReleased } from "../../app/runs.ts";
import { commitOf, requireCommit } from "../change/verdicts.ts";
import { findQueue } from "./find.ts";
import type { QueueCommand } from "./machine/commands.ts";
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
  for (const entry of queueState(await engine.view(id)).entries) {
    if (entry.state !== "skipped" || !before.jobs[entry.id]) continue;
    await engine.send(entry.id, { type: "pause" });
    await untilReleased(app, entry.id);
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
  const commits = seen ?? (await commitsIn(app, id));
  return {
    id,
    command: { type: "merge", only, commits, ...terms, confirmed: flags.confirmed, wakes: true },
  };
}

// A queue does not hear of a revision, so these two ask each change.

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

export async function skipEntry(app: App, prefix: string): Promise<{ id: string; change: string }> {
  const change = await findRun(app, prefix);
  const id = await findQueue(app, undefined, (queue) =>
    entriesOf(queue).some((entry) => entry.id === change),
  );
  await steerQueue(app, id, { type: "skip", id: change });
  return { id, change };
}

/** Gives whether it stops at once, which it does if nobody runs it: there is then no work to wait for. */
export async function orderStop(app: App, id: string, atOnce: boolean): Promise<boolean> {
  const isRun = (await app.engine.view(id)).ownerPid !== null;
  const now = atOnce || !(isRun || app.holdersOf("operator:").length > 0);
  await steerQueue(app, id, { type: "stop", now, wakes: true });
  return now;
}
