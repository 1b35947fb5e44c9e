import { findRepository } from "../../adapters/git/repository.ts";
import type { App } from "../../app/app.ts";
import { loadConfig } from "../../app/config/load.ts";
import type { Config } from "../../app/config/schema.ts";
import { findRun } from "../../app/runs.ts";
import { idFrom, newId } from "../../app/site.ts";
import type { RunListing } from "../../kernel/engine.ts";
import { InputError } from "../../kernel/errors.ts";
import { hasEnded } from "../../kernel/run.ts";
import { requireAsBegun } from "../change/carry-on.ts";
import type { Turn } from "../change/machine/turns.ts";
import { openChangeFor } from "../change/open.ts";
import { changeState, requireChange } from "../change/record.ts";
import { type ChangeFlags, startChange } from "../change/start.ts";
import { queues } from "./find.ts";
import type { QueueCommand } from "./machine/commands.ts";
import { queueMachine } from "./machine/machine.ts";
import type { Goal, Listed } from "./machine/state.ts";
import { ancestry, asParents } from "./parents.ts";
import { entriesOf } from "./record.ts";

export interface Addition extends ChangeFlags {
  /** Each is a request, an issue, or the id of a change that exists. */
  readonly texts: readonly string[];
  readonly after: readonly string[];
}

/** Stores a change for each text, and puts them on the open queue or on a new one. No agent runs yet. */
export async function addToQueue(
  app: App,
  { texts, after: named, ...flags }: Addition,
  config?: Config,
): Promise<{ queue: string; ids: string[] }> {
  const { engine } = app;
  const after: string[] = [];
  for (const prefix of named) after.push(await findRun(app, prefix));
  const parents = await Promise.all(after.map((id) => listed(app, id, [])));

  const ahead = await ancestry(app, after);
  const here = ahead.length > 0 ? await findRepository(app.cwd, app.env) : null;
  const follows = asParents(ahead, here?.gitDir);

  const entries: Listed[] = [];
  const made: string[] = [];
  try {
    for (const text of texts) {
      const existing = await existingChange(app, text);
      if (existing) requireAsBegun(await engine.view(existing), flags);
      const id =
        existing ?? (await startChange(app, { ...flags, text, queued: true, follows }, config)).id;
      if (!existing) made.push(id);
      else if (changeState(await engine.view(id)).progress.intake === "done" && after.length > 0) {
        throw new InputError(
          "already_begun",
          `${id} has begun, so it is too late to say what it follows. Add it by itself.`,
        );
      }
      entries.push(await listed(app, id, after));
    }
    const queue = await joinQueue(app, entries, { parents });
    const told = [...parents, ...entries].filter(
      ({ id }) => !made.includes(id) && queue.added.includes(id),
    );
    for (const { id: change, after: its } of told) {
      const { gitDir } = changeState(await engine.view(change)).params.site.repo;
      const turn: Turn = {
        type: "enqueue",
        ...(its.length > 0 && { follows: asParents(ahead, gitDir) }),
      };
      await engine.send(change, turn);
    }
    return { queue: queue.id, ids: entries.map(({ id }) => id) };
  } catch (error) {
    for (const id of made) await engine.send(id, { type: "cancel" });
    throw error;
  }
}

/** Puts changes that exist on the open queue, or on a new one. `parents` go ahead of them, unless they are there. */
export function joinQueue(
  app: App,
  entries: readonly Listed[],
  { parents = [], goal }: { parents?: readonly Listed[]; goal?: Goal },
): Promise<{ id: string; added: string[] }> {
  const { engine } = app;
  return app.exclusively("queue", async () => {
    const { id, open } = await queueToJoin(app);
    if (!open) await engine.start({ id, kind: queueMachine.kind, params: null });
    const there = new Set(open ? entriesOf(open).map((it) => it.id) : []);
    const all = [...parents.filter((it) => !there.has(it.id)), ...entries];
    // A goal stays on this machine, where no worker can have it checked.
    const command: QueueCommand = {
      type: "add",
      entries: all,
      ...(goal && !app.isOnWorkers(id) && { goal }),
    };
    await engine.send(id, command);
    return { id, added: all.map((it) => it.id) };
  });
}

/**
 * The open queue, or else the id for a new one. No lock spans machines, so there that id follows
 * from the last queue's, and two people who open a queue at once open the same one.
 */
async function queueToJoin(app: App): Promise<{ id: string; open?: RunListing }> {
  const all = await queues(app);
  const open = all.find(({ summary }) => !hasEnded(summary.status));
  if (open) return { id: open.id, open };
  const unused = newId();
  if (!app.isOnWorkers(unused)) return { id: unused };
  const { engine, temporal } = await loadConfig(
    app.env,
    (await findRepository(app.cwd, app.env))?.root ?? null,
  );
  if (engine !== "temporal") return { id: unused };
  const last = all.find(({ id }) => app.isOnWorkers(id))?.id;
  // The day keeps the id of a queue that was deleted from coming back.
  const day = new Date().toISOString().slice(0, 10);
  return { id: idFrom(JSON.stringify([temporal.namespace, temporal.task_queue, day, last])) };
}

async function existingChange(app: App, text: string): Promise<string | null> {
  const word = text.trim().toLowerCase();
  const [run] = /^\w{8}$/.test(word) ? await app.engine.list({ idPrefix: word }) : [];
  return run?.id ?? (await openChangeFor(app, text))?.run?.id ?? null;
}

async function listed(app: App, id: string, after: readonly string[]): Promise<Listed> {
  const record = await app.engine.view(id);
  requireChange(record);
  if (record.summary.status === "cancelled") {
    throw new InputError("run_cancelled", `Change ${id} was cancelled. Add its request anew.`);
  }
  return {
    id,
    title: record.summary.title,
    repo: changeState(record).params.site.repo.root,
    after,
  };
}
