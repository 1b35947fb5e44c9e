import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Untimed } from "../kernel/decide-batch.ts";
import type { Effect } from "../kernel/effect.ts";
import type { DriveOptions } from "../kernel/engine.ts";
import { InputError, reasonOf } from "../kernel/errors.ts";
import type { Command } from "../kernel/machine.ts";
import { hasEnded, type Summary } from "../kernel/run.ts";
import { childRun } from "../kernel/waits.ts";
import type { NewRun } from "./journal.ts";
import { type RunTable, toListing } from "./run-table.ts";

const OWNED_POLL_MS = 250;

export function childId(parent: string, key: string): string {
  return createHash("sha256").update(`${parent}/${key}`).digest("hex").slice(0, 12);
}

/** What a parent hears of a child that has ended or waits. */
export function fromChild(key: string, id: string, { status, reason, output }: Summary): Untimed {
  if (hasEnded(status)) return { type: "result", key, value: { run: id, status, reason, output } };
  const message = `Its child run ${id} is waiting: ${reason?.message}`;
  return {
    type: "blocked",
    key,
    reason: reasonOf({ code: "child_waiting", message, remedies: reason?.remedies }),
  };
}

/** What children need of their host. */
interface Hosting {
  create(
    request: { id: string; kind: string; params: unknown },
    parent: NewRun["parent"],
  ): Promise<void>;
  /** Gives false if another process has the run. */
  tryDrive(id: string, options: DriveOptions): Promise<boolean>;
  send(id: string, command: Command): Promise<void>;
}

/** Runs a run's child runs as its effects. */
export class Children {
  readonly #runs: RunTable;
  readonly #host: Hosting;
  /** Where each waiting child stood. Until it moves on it is left free for a person to take. */
  readonly #restedAt = new Map<string, number>();

  constructor(runs: RunTable, host: Hosting) {
    this.#runs = runs;
    this.#host = host;
  }

  /** Drives a child until it ends or waits, and says which. */
  async drive(
    parent: string,
    effect: Effect,
    options: DriveOptions & { signal: AbortSignal },
  ): Promise<Untimed> {
    const { key } = effect;
    const { signal, command } = options;
    const id = childId(parent, key);
    if (!this.#runs.find(id))
      await this.#host.create({ id, ...childRun.spec(effect) }, { id: parent, key });
    if (command || this.#restedAt.get(id) !== this.#progress(id)) {
      while (!(await this.#host.tryDrive(id, options)))
        await sleep(OWNED_POLL_MS, null, { signal });
    }
    this.#restedAt.delete(id);
    signal.throwIfAborted();

    const { summary } = toListing(this.#runs.get(id));
    if (!hasEnded(summary.status)) this.#restedAt.set(id, this.#progress(id));
    return fromChild(key, id, summary);
  }

  /** Cancels the children of a run that it no longer wants. */
  async cancelOrphans(parent: string, wanted: readonly Effect[]): Promise<void> {
    for (const child of this.#runs.children(parent)) {
      const isWanted = wanted.some(({ key }) => key === child.parent_key);
      if (isWanted || hasEnded(toListing(child).summary.status)) continue;
      await this.#host.send(child.id, { type: "cancel" }).catch((error: unknown) => {
        // A refusal means that the child finished first.
        if (!(error instanceof InputError)) throw error;
      });
    }
  }

  /** The number of events in a run and in all under it. */
  #progress(id: string): number {
    return this.#runs
      .children(id)
      .reduce((sum, child) => sum + this.#progress(child.id), this.#runs.get(id).seq);
  }
}
