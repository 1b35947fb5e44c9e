import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { decideBatch, decideStart } from "../../kernel/decide-batch.ts";
import type {
  DriveOptions,
  Engine,
  Notice,
  RunFilter,
  RunListing,
  RunRecord,
} from "../../kernel/engine.ts";
import { InputError, type Reason, requestReused } from "../../kernel/errors.ts";
import type { Command } from "../../kernel/machine.ts";
import { remedy } from "../../kernel/remedy.ts";
import { hasEnded, type Run, summarize } from "../../kernel/run.ts";
import { unknownRun, unowned } from "../run-table.ts";
import type { Backend, Card, Handover, Order, Posted, Reading } from "./contract.ts";
import { Follower, type Following, NO_WORKER } from "./follower.ts";
import { lastSeq, type Stories } from "./stories.ts";

const LISTED_WITHIN_MS = 3000;

type Request = Parameters<Engine["start"]>[0];

/** Carries a run's files between this machine and the workers. */
export interface Transfer {
  /** Sends what a worker needs to begin. */
  dispatch(request: Request): Promise<{ origin: unknown; handover: Handover | null }>;
  /** Brings what workers have made. Gives notes of what it could not bring. */
  collect(record: RunRecord, reading: Reading): Promise<readonly Reason[]>;
  /** Stores the documents that a person has edited here, and has `send` tell the run of them. */
  withEdits(run: string, send: (edits: Order["edits"]) => Promise<void>): Promise<void>;
}

export interface ClusterOptions extends Pick<Following, "backend" | "stories" | "said"> {
  /** Null in a worker, which has no person to show anything to. */
  readonly transfer: Transfer | null;
}

/** Runs live in Temporal, and workers run them. This process only asks, reads and follows. */
export class ClusterEngine implements Engine {
  readonly #backend: Backend;
  readonly #stories: Stories;
  readonly #options: ClusterOptions;
  readonly #listeners = new Set<(notice: Notice) => void>();

  constructor(options: ClusterOptions) {
    this.#backend = options.backend;
    this.#stories = options.stories;
    this.#options = options;
  }

  async start(request: Request, parent?: Card): Promise<void> {
    const { id, kind, params } = request;
    const machine = this.#stories.machine(request);
    const at = Date.now();
    const { events, run } = decideStart(machine, id, params, at);
    if (!(await this.#backend.posted(id))) {
      const sent = parent ? null : await this.#options.transfer?.dispatch(request);
      const card: Card = {
        ...{ id, kind, createdAt: at, parent: parent?.id ?? null, root: parent?.root ?? id },
        origin: (parent ?? sent)?.origin ?? null,
      };
      const commit = { seq: events.length, at, format: machine.format, events };
      const summary = summarize(machine, run);
      if (await this.#backend.start({ card, commit, summary, handover: sent?.handover ?? null })) {
        this.#publish({ type: "events", run: id, at, events, summary });
        return this.#untilListed(id);
      }
    }
    const { card, story } = await this.#read(id);
    const [first] = await this.#stories.events(card, story);
    if (JSON.stringify([card.kind, first?.event]) !== JSON.stringify([kind, events[0]]))
      throw requestReused(id);
  }

  /** Workers go on with the run after this returns. Aborting only stops following it. */
  async drive(id: string, { command, signal, skipTimers }: DriveOptions = {}): Promise<void> {
    await this.#follow(id, { request: randomUUID(), command, reach: "all" }, signal, skipTimers);
    await this.#untilListed(id);
  }

  /** Drives a run for an effect of another, which decides when it runs and so also when it stops. */
  async tend(id: string, options: DriveOptions, stopsWithSignal: () => boolean): Promise<void> {
    const { command, signal, skipTimers } = options;
    const reach = skipTimers ? "work" : "all";
    if (!signal?.aborted) await this.#follow(id, { request: randomUUID(), command, reach }, signal);
    if (signal?.aborted && stopsWithSignal())
      await this.#follow(id, { request: randomUUID(), reach: "none" });
  }

  async send(id: string, command: Command, request: string = randomUUID()): Promise<void> {
    // A run that cannot be read is refused before anything is written to it.
    const reading = await this.#read(id);
    await this.#stories.state(reading.card, reading.story);
    await this.#deliver(id, { request, command });
    await this.#untilListed(id);
  }

  async withRunHeld<T>(id: string, work: () => Promise<T>): Promise<T> {
    if ((await this.#read(id)).posted.pid === null) return work();
    const message = `Run ${id} is being run by a worker. Follow it, or cancel it.`;
    throw new InputError("run_owned", message, {
      remedies: [remedy("Follow it", "follow_run", { id })],
    });
  }

  async view(id: string): Promise<RunRecord> {
    const reading = await this.#read(id);
    const { card, story, posted, unattended } = reading;
    const run = await this.#foreseen(reading);
    const events = (await this.#stories.events(card, story)).reverse();
    const summary = summarize(this.#stories.machine(card), run);
    const record: RunRecord = {
      ...toListing({ ...posted, summary }),
      ...(unattended && { ownerPid: null, summary: unowned(summary, NO_WORKER) }),
      run,
      newestEvents: () => events,
    };
    for (const note of (await this.#options.transfer?.collect(record, reading)) ?? []) {
      const event = { type: "run.noted", note };
      events.unshift({ seq: lastSeq(story), at: posted.updatedAt, event });
    }
    return record;
  }

  async list(filter: RunFilter = {}): Promise<RunListing[]> {
    const { idPrefix = "", repo, kind, open, updatedSince = 0, olderThan } = filter;
    // No id has any other character, and so none reaches a query.
    if (!/^\w*$/.test(idPrefix)) return [];
    const exact = idPrefix.length >= 8 ? await this.#backend.posted(idPrefix) : null;
    const found = (exact ? [exact] : await this.#backend.list(filter))
      .filter((it) => it.kind === (kind ?? it.kind) && it.updatedAt >= updatedSince)
      .filter(({ summary }) => summary.repo === (repo ?? summary.repo))
      .filter(({ summary }) => !(open && hasEnded(summary.status)))
      .sort((a, b) => b.createdAt - a.createdAt);
    return found.slice(found.findIndex(({ id }) => id === olderThan) + 1).map(toListing);
  }

  subscribe(listener: (notice: Notice) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  close(): void {
    void this.#backend.close();
  }

  async #follow(id: string, order: Order, signal?: AbortSignal, skipTimers = false): Promise<void> {
    const reading = await this.#read(id);
    await this.#deliver(id, order);
    const follower = new Follower({
      ...this.#options,
      isWatched: this.#options.transfer !== null,
      publish: (notice) => this.#publish(notice),
    });
    await follower.untilRested(reading, { request: order.request, signal, skipTimers });
  }

  async #deliver(id: string, order: Order): Promise<void> {
    const send = async (edits: Order["edits"]): Promise<void> => {
      const whole = { ...order, edits };
      const reply = await this.#backend.ask(id, whole);
      const refused = reply ? reply.refused : await this.#foreseenRefusal(id, order);
      if (refused) throw InputError.from(refused);
      if (!reply) await this.#backend.post(id, whole);
    };
    await (this.#options.transfer?.withEdits(id, send) ?? send(undefined));
  }

  /** With no worker to decide a command, it is tried here, so that a bad one is not left to wait. */
  async #foreseenRefusal(id: string, { request, command }: Order): Promise<Reason | null> {
    if (!command) return null;
    const reading = await this.#read(id);
    if (reading.pending.some((it) => it.request === request)) return null;
    // The asking may have been answered since, and then the state already holds its effect.
    if (Object.hasOwn(reading.replies, request)) return reading.replies[request] ?? null;
    const machine = this.#stories.machine(reading.card);
    const run = await this.#foreseen(reading);
    return (
      decideBatch(machine, run, [{ type: "command", command }], Date.now()).refusals[0] ?? null
    );
  }

  /** The state once the commands that wait for a worker are decided. */
  async #foreseen({ card, story, pending }: Reading): Promise<Run> {
    const inputs = pending.flatMap(({ command }) =>
      command ? { type: "command" as const, command } : [],
    );
    const run = await this.#stories.state(card, story);
    return decideBatch(this.#stories.machine(card), run, inputs, Date.now()).run;
  }

  /** The visibility store lags, and the next command may well be `ls`. */
  async #untilListed(id: string): Promise<void> {
    if (!this.#options.transfer) return;
    const stamp = (await this.#backend.posted(id))?.stamp ?? 0;
    for (const deadline = Date.now() + LISTED_WITHIN_MS; Date.now() < deadline; await sleep(50))
      if (
        (await this.#backend.list({ idPrefix: id })).some((it) => it.id === id && it.stamp >= stamp)
      )
        return;
  }

  async #read(id: string): Promise<Reading> {
    const reading = await this.#backend.read(id);
    if (!reading) throw unknownRun(id);
    return reading;
  }

  #publish(notice: Notice): void {
    for (const listener of this.#listeners) listener(notice);
  }
}

function toListing(posted: Posted): RunListing {
  const { id, kind, children, createdAt, updatedAt, pid, summary } = posted;
  return {
    ...{ id, kind, children, createdAt, updatedAt },
    ownerPid: pid,
    summary: pid === null ? unowned(summary) : summary,
  };
}
