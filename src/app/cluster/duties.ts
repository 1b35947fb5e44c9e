import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { Origin } from "../../adapters/handover/manifest.ts";
import { WorkerFolders } from "../../adapters/handover/worker-folders.ts";
import { explain } from "../../kernel/errors.ts";
import type { Assignment, Card, Duties, Link, Outcome } from "../../runtime/cluster/contract.ts";
import type { Stories } from "../../runtime/cluster/stories.ts";
import { performInFolders, performThrough, type WorkerServices } from "./assignment.ts";
import { handoverServices } from "./open.ts";
import { retireIfMerged } from "./retire.ts";

/** A run keeps its slot this long between two effects, in case its word that it rests never comes. */
const SLOT_KEPT_MS = 30_000;

const DRAIN_POLL_MS = 50;

export interface WorkerOptions extends Pick<Duties, "draining" | "ready" | "warn"> {
  /** How many runs it works on at once. */
  readonly slots: number;
  /** Aborts when a drain may wait no longer, and interrupts what is still in flight. */
  readonly hurrying: AbortSignal;
  say(text: string): void;
}

interface RunningEffect {
  readonly assignment: Assignment;
  readonly controller: AbortController;
  readonly landed: Promise<Outcome>;
}

/** One worker's runs: which it has room for, what it has in flight for each, and how it leaves them. */
export class WorkerDuties implements Duties {
  readonly id: string;
  readonly draining: AbortSignal;
  readonly drained: Promise<void>;
  readonly ready: Duties["ready"];
  readonly warn: Duties["warn"];
  readonly decide: Duties["decide"];
  readonly archive: Duties["archive"];
  readonly #services: WorkerServices;
  readonly #options: WorkerOptions;
  readonly #attempts = new Set<RunningEffect>();
  /** For each run that has a slot, when it last did anything here. */
  readonly #slots = new Map<string, number>();
  readonly #workerFolders = new Map<string, WorkerFolders>();

  constructor(services: WorkerServices, stories: Stories, options: WorkerOptions) {
    this.#services = services;
    this.#options = options;
    this.id = services.worker;
    ({ draining: this.draining, ready: this.ready, warn: this.warn } = options);
    this.decide = (deciding) => stories.decide(deciding);
    this.archive = (deciding) => stories.archive(deciding);
    this.drained = this.#untilDrained();
  }

  hasRoom(): boolean {
    for (const [run, at] of this.#slots)
      if (Date.now() - at > SLOT_KEPT_MS && this.#inFolders(run).length === 0)
        this.#slots.delete(run);
    return !this.draining.aborted && this.#slots.size < this.#options.slots;
  }

  claim(root: string): boolean {
    if (this.draining.aborted) return false;
    this.#slots.set(root, Date.now());
    this.#options.say(`Took run ${root}.`);
    return true;
  }

  async release(card: Card, hasEnded: boolean): Promise<void> {
    const { id } = card;
    if (this.#inFolders(id).length > 0) return;
    this.#slots.delete(id);
    if (!hasEnded) return;
    if (await this.#workerFolders.get(id)?.vacate()) {
      if (this.#inFolders(id).length === 0) this.#workerFolders.delete(id);
      this.#options.say(`Run ${id} has ended, and its folders are removed.`);
    }
    await retireIfMerged(this.#services.app, this.#services.cluster, card).catch((error: unknown) =>
      this.warn(`The hand-overs of ${id} stay on the remote. ${explain(error).message}`),
    );
  }

  async perform(assignment: Assignment, link: Link): Promise<Outcome> {
    const { card, berth } = assignment;
    if (this.draining.aborted) {
      // The run moves on at this answer, so whatever else it has here must be saved first.
      await Promise.allSettled(this.#inFolders(card.root).map(({ landed }) => landed));
      // The shared queue would otherwise hand it straight back.
      if (!berth) await sleep(1000);
      return { input: null, handover: null, leaving: "untouched" };
    }
    const stale = [...this.#attempts].filter((it) => isSupersededBy(it.assignment, assignment));
    const controller = new AbortController();
    const cut = berth ? this.#options.hurrying : this.draining;
    const signal = AbortSignal.any([link.signal, controller.signal]);
    const abort = (): void => controller.abort();
    const execute = async (): Promise<Outcome> => {
      for (const it of stale) it.controller.abort();
      await Promise.allSettled(stale.map(({ landed }) => landed));
      if (!berth) return performThrough(this.#services, assignment, { ...link, signal });
      return performInFolders(this.#services, { ...assignment, berth }, this.#foldersOf(card), {
        ...link,
        signal,
      });
    };
    const attempt = { assignment, controller, landed: execute() };
    this.#attempts.add(attempt);
    if (berth) this.#slots.set(card.root, Date.now());
    cut.addEventListener("abort", abort);
    try {
      const outcome = await attempt.landed;
      await link.flushed();
      if (!this.draining.aborted) return outcome;
      if (berth) await Promise.allSettled(this.#inFolders(card.root).map(({ landed }) => landed));
      return { ...outcome, leaving: "touched" };
    } finally {
      cut.removeEventListener("abort", abort);
      this.#attempts.delete(attempt);
      if (berth) this.#slots.set(card.root, Date.now());
    }
  }

  #foldersOf({ root, origin }: Card): WorkerFolders {
    const { app, cluster } = this.#services;
    const workerFolders =
      this.#workerFolders.get(root) ??
      new WorkerFolders(handoverServices(app, cluster), app.home.dir, root, origin as Origin);
    this.#workerFolders.set(root, workerFolders);
    return workerFolders;
  }

  #inFolders(root: string): RunningEffect[] {
    return [...this.#attempts].filter(
      ({ assignment }) => assignment.berth && assignment.card.root === root,
    );
  }

  async #untilDrained(): Promise<void> {
    if (!this.draining.aborted) await once(this.draining, "abort");
    while (this.#attempts.size > 0) await sleep(DRAIN_POLL_MS);
  }
}

/** A worker that was only slow may still be performing what its run has since given up. */
function isSupersededBy(old: Assignment, next: Assignment): boolean {
  if (old.card.id === next.card.id && old.effect.key === next.effect.key) return true;
  if (!old.berth || !next.berth || old.card.root !== next.card.root) return false;
  return old.berth.tenure < next.berth.tenure;
}
