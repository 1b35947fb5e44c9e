import { randomUUID } from "node:crypto";
import { decideBatch } from "../../kernel/decide-batch.ts";
import type { Effect } from "../../kernel/effect.ts";
import type { StoredEvent } from "../../kernel/engine.ts";
import { invariant } from "../../kernel/errors.ts";
import type { Machine } from "../../kernel/machine.ts";
import {
  beginRun,
  evolveRun,
  intended,
  type Run,
  type RunStarted,
  summarize,
} from "../../kernel/run.ts";
import { childRun, timer } from "../../kernel/waits.ts";
import { childId } from "../children.ts";
import { currentEvent, machineFor } from "../replay.ts";
import type { Card, Commit, Deciding, Decision, Story } from "./contract.ts";

const KEPT_STATES = 1000;

export interface Library {
  readonly machines: readonly Machine[];
  /** Names this build of the machines. State that another build stored is not trusted. */
  readonly build: string;
  readonly blobs: { get(hash: string): Promise<string>; put(text: string): Promise<string> };
  /** The run that an effect other than a child's works through, if any. */
  through(effect: Effect): string | undefined;
}

interface Archived extends Story {
  readonly build: string;
  readonly run: Run;
}

export const lastSeq = ({ archive, commits }: Story): number =>
  commits.at(-1)?.seq ?? archive?.seq ?? 0;

/** Runs the machines over the events that a workflow holds. */
export class Stories {
  readonly #library: Library;
  readonly #states = new Map<string, { token: string; run: Run }>();

  constructor(library: Library) {
    this.#library = library;
  }

  machine(card: Pick<Card, "id" | "kind">): Machine {
    return machineFor(this.#library.machines, card);
  }

  /** Oldest first. */
  async events(card: Card, story: Story, after = 0): Promise<StoredEvent[]> {
    const parts = [story.commits];
    for (let { archive } = story; archive && archive.seq > after; ) {
      const earlier = await this.#open(archive.blob);
      parts.unshift(earlier.commits);
      archive = earlier.archive;
    }
    return parts
      .flat()
      .flatMap((commit) => this.eventsOf(card, commit))
      .filter(({ seq }) => seq > after);
  }

  eventsOf(card: Card, { seq, at, format, events }: Commit): StoredEvent[] {
    return events.map((stored, index) => ({
      seq: seq - events.length + index + 1,
      at,
      event: currentEvent(this.machine(card), card.id, format, (upgrade) => upgrade(stored)),
    }));
  }

  async state(card: Card, story: Story): Promise<Run> {
    const machine = this.machine(card);
    const archived = story.archive && (await this.#open(story.archive.blob));
    const from = archived?.build === this.#library.build ? archived.run : null;
    const events = await this.events(card, story, from ? story.archive?.seq : 0);
    const begun = from ?? beginRun(machine, events.shift()?.event as RunStarted);
    return events.reduce((run, { event }) => evolveRun(machine, run, event), begun);
  }

  async decide(deciding: Deciding): Promise<Decision> {
    const { card, story, flying, at } = deciding;
    const machine = this.machine(card);
    const given = deciding.inputs.flatMap(({ input }) => input ?? []);
    const { events, run, refusals } = decideBatch(machine, await this.#latest(deciding), given, at);
    const replies = deciding.inputs.flatMap(({ input, request }) =>
      request === undefined
        ? []
        : { request, refused: (input && refusals[given.indexOf(input)]) ?? null },
    );
    const wanted = intended(machine, run).map((effect) => {
      const { key, kind } = effect;
      const through =
        kind === childRun.kind ? childId(card.id, key) : this.#library.through(effect);
      const isSent = flying.includes(key) && kind !== timer.kind;
      return { ...effect, ...(isSent && { spec: null }), through };
    });
    const seq = lastSeq(story) + events.length;
    return {
      token: this.#keep(run),
      pid: process.pid,
      commit: events.length > 0 ? { seq, at, format: machine.format, events } : null,
      ...{ replies, wanted, summary: summarize(machine, run) },
      isStopped: run.stop !== null,
      cleared: run.cleared,
    };
  }

  /** Moves a story's events into a blob, with the state that they lead to. */
  async archive(deciding: Pick<Deciding, "card" | "story" | "token">): Promise<Story> {
    const { story } = deciding;
    if (story.commits.length === 0) return story;
    const { build, blobs } = this.#library;
    const archived: Archived = { ...story, build, run: await this.#latest(deciding) };
    const blob = await blobs.put(JSON.stringify(archived));
    return { archive: { blob, seq: lastSeq(story) }, commits: [] };
  }

  /** A decision that Temporal never recorded leaves another token, so its state is not used. */
  async #latest({ card, story, token }: Pick<Deciding, "card" | "story" | "token">): Promise<Run> {
    const kept = this.#states.get(card.id);
    return kept?.token === token ? kept.run : this.state(card, story);
  }

  #keep(run: Run): string {
    const token = randomUUID();
    this.#states.delete(run.id);
    this.#states.set(run.id, { token, run });
    const [oldest] = this.#states.keys();
    invariant(oldest, "a state was just kept");
    if (this.#states.size > KEPT_STATES) this.#states.delete(oldest);
    return token;
  }

  async #open(blob: string): Promise<Archived> {
    return JSON.parse(await this.#library.blobs.get(blob)) as Archived;
  }
}
