import { setTimeout as sleep } from "node:timers/promises";
import type { Notice } from "../../kernel/engine.ts";
import { InputError, type Reason } from "../../kernel/errors.ts";
import { remedy } from "../../kernel/remedy.ts";
import type { Backend, News, Reading } from "./contract.ts";
import { lastSeq, type Stories } from "./stories.ts";

const SAID_POLL_MS = 1000;

/** How long a person is kept waiting for a worker to come. */
const PATIENCE_MS = 10_000;

/** And for a server that has gone away to come back. A worker waits for as long as it takes. */
const OUTAGE_MS = 60_000;

export const NO_WORKER: Reason = {
  code: "no_worker",
  message: "No worker is up. The run is saved, and goes on as soon as one is started.",
  remedies: [remedy("Start a worker", "start_worker", {})],
};

export interface Following {
  readonly backend: Backend;
  readonly stories: Stories;
  /** Gives a reader of what a run's effects say. Each call of that gives what is new. */
  said(run: string, since: number): () => Promise<Notice[]>;
  /** A person is looking on, so they also hear of agents' actions and of the runs under this one. */
  readonly isWatched: boolean;
  publish(notice: Notice): void;
}

interface Until {
  readonly request: string;
  readonly signal: AbortSignal | undefined;
  readonly skipTimers: boolean;
}

/** Publishes what workers do with one run, as if this process did it. */
export class Follower {
  readonly #following: Following;
  readonly #done = new AbortController();
  readonly #since = Date.now();
  /** Each run that has been followed besides, and where its telling stands. */
  readonly #others = new Map<string, { seq: number; stop: AbortController | null }>();
  readonly #sayers = new Map<string, (untilMs: number) => Promise<void>>();
  readonly #tasks: Promise<unknown>[] = [];

  constructor(following: Following) {
    this.#following = following;
  }

  /** Returns once the run has heard `request` and then come to rest, or no worker has come for it. */
  async untilRested(reading: Reading, { request, signal, skipTimers }: Until): Promise<void> {
    const stop = AbortSignal.any([this.#done.signal, ...(signal ? [signal] : [])]);
    const told = { seq: lastSeq(reading.story) };
    let isHeard = false;
    let patience: NodeJS.Timeout | undefined;
    try {
      for await (const news of this.#relay(reading, told, stop)) {
        if (news.type === "reply" && news.request === request && news.refused)
          throw InputError.from(news.refused);
        if (news.type === "attended" && this.#following.isWatched) {
          clearTimeout(patience);
          if (!news.attended) patience = setTimeout(() => this.#done.abort(), PATIENCE_MS);
        }
        if (news.type !== "posted") continue;
        const { heard, pid, onClock, tending } = news.posted;
        isHeard ||= heard.includes(request);
        if (!isHeard) continue;
        if (pid === null || (skipTimers && onClock)) return;
        if (this.#following.isWatched) this.#tend(tending);
      }
    } finally {
      clearTimeout(patience);
      this.#done.abort();
      await Promise.all(this.#tasks);
    }
  }

  async *#relay(
    { card, execution }: Reading,
    told: { seq: number },
    stop: AbortSignal,
  ): AsyncIterable<News> {
    const { backend, stories, publish, isWatched } = this.#following;
    const tellSaid = isWatched ? (this.#sayers.get(card.id) ?? this.#sayer(card.id)) : null;
    if (tellSaid) this.#sayers.set(card.id, tellSaid);
    if (tellSaid) this.#tasks.push(every(SAID_POLL_MS, stop, () => tellSaid(Infinity)));
    const patienceMs = isWatched ? OUTAGE_MS : Infinity;
    for await (const news of backend.follow(card.id, execution, stop, patienceMs)) {
      if (news.type === "commit" && news.commit.seq > told.seq) {
        const { commit, summary } = news;
        const events = stories.eventsOf(card, commit).map(({ event }) => event);
        told.seq = commit.seq;
        // What a step said belongs before its end.
        if (events.some(({ type }) => type === "step.ended")) await tellSaid?.(commit.at);
        publish({ type: "events", run: card.id, at: commit.at, events, summary });
      }
      yield news;
    }
  }

  /** The result publishes what was said up to a time. */
  #sayer(run: string): (untilMs: number) => Promise<void> {
    const read = this.#following.said(run, this.#since);
    let held = Promise.resolve<Notice[]>([]);
    return async (untilMs) => {
      held = held.then(async (earlier) => {
        const all = [...earlier, ...(await read().catch(() => []))];
        for (const notice of all) if (notice.at <= untilMs) this.#following.publish(notice);
        return all.filter(({ at }) => at > untilMs);
      });
      await held;
    };
  }

  #tend(runs: readonly string[]): void {
    for (const [id, other] of this.#others) {
      if (runs.includes(id)) continue;
      other.stop?.abort();
      other.stop = null;
    }
    for (const id of runs) {
      const other = this.#others.get(id) ?? { seq: -1, stop: null };
      this.#others.set(id, other);
      if (other.stop) continue;
      other.stop = new AbortController();
      const stop = AbortSignal.any([other.stop.signal, this.#done.signal]);
      // The run that was asked for is still followed if one of these cannot be.
      this.#tasks.push(this.#relayOther(id, other, stop).catch(() => {}));
    }
  }

  async #relayOther(id: string, told: { seq: number }, stop: AbortSignal): Promise<void> {
    const { backend } = this.#following;
    let reading = await backend.read(id);
    // A child is made by the effect that has only just begun.
    while (!reading) reading = await sleep(100, id, { signal: stop }).then(() => backend.read(id));
    const { archive, commits } = reading.story;
    const earlier = commits.filter(({ at }) => at < this.#since);
    told.seq = Math.max(told.seq, lastSeq({ archive, commits: earlier }));
    for await (const _ of this.#relay(reading, told, stop));
  }
}

async function every(ms: number, signal: AbortSignal, work: () => Promise<void>): Promise<void> {
  while (await sleep(ms, true, { signal }).catch(() => false)) await work();
}
