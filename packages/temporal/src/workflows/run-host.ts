import {
  allHandlersFinished,
  condition,
  makeContinueAsNewFunc,
  proxyLocalActivities,
  setHandler,
  upsertMemo,
  upsertSearchAttributes,
  workflowInfo,
} from "@temporalio/workflow";
import type { Untimed } from "../../../../src/kernel/decide-batch.ts";
import { type Past, type Reach, Roster } from "../../../../src/kernel/roster.ts";
import { hasEnded } from "../../../../src/kernel/run.ts";
import { childRun } from "../../../../src/kernel/waits.ts";
import type {
  Card,
  Deciding,
  Decision,
  Order,
  Posted,
  Reply,
  Story,
  Wanted,
} from "../../../../src/runtime/cluster/contract.ts";
import {
  type Activities,
  askRun,
  type Carried,
  fromAttempt,
  MEMO,
  postToRun,
  readRun,
  repliesOf,
  stirRun,
  type Word,
} from "../protocol.ts";
import { attributesOf } from "../search.ts";
import { Answers } from "./answers.ts";
import { Attempt, type AttemptHost } from "./attempt.ts";
import { OwnBerths, rootBerths } from "./berths.ts";
import { cancelChild, stirParent } from "./family.ts";
import { Fullness } from "./fullness.ts";

const HEARD_KEPT = 16;

const { decide, archive } = proxyLocalActivities<Activities>({
  startToCloseTimeout: "1 minute",
  retry: { maximumInterval: "30 seconds" },
});

/** One with none of these only has the run look again at what it owes. */
interface Queued {
  readonly input?: Untimed | null;
  readonly order?: Order;
  /** The attempt that this ends. */
  readonly attempt?: Attempt;
  readonly done?: (reply: Reply) => void;
}

/** The loop of one run: have what is queued decided, then make the attempts match what is owed. */
export class RunHost {
  readonly #card: Card;
  readonly #roster: Roster<Attempt>;
  readonly #own: OwnBerths;
  readonly #host: AttemptHost;
  readonly #answers: Answers;
  readonly #fullness = new Fullness();
  readonly #begunIn: Map<string, number>;
  readonly #unended: Set<string>;
  #toResume: Set<string>;
  #story: Story;
  #posted: Posted;
  #reach: Reach;
  #heard: readonly string[];
  #token: string | null = null;
  #queue: Queued[] = [];
  #stirsParent = false;

  constructor(carried: Carried) {
    const { card, berth, lostAfterMs } = carried;
    this.#card = card;
    this.#story = carried.story;
    this.#posted = carried.posted;
    this.#reach = carried.reach;
    this.#heard = carried.posted.heard;
    this.#answers = new Answers(carried.answered);
    this.#begunIn = new Map(Object.entries(carried.begunIn));
    this.#roster = new Roster(this.#begunIn.keys());
    this.#unended = new Set(carried.unended);
    this.#toResume = new Set(carried.toResume);
    this.#own = new OwnBerths(card, berth, lostAfterMs, this.#fullness);
    this.#host = {
      berths: card.parent ? rootBerths(card, lostAfterMs) : this.#own,
      lostAfterMs,
      submit: (input) => void this.#queue.push({ input }),
      crashed: () => {
        for (const attempt of this.#attempts) attempt.isMourned = true;
        this.#queue.push({ input: { type: "crashed" } });
      },
    };
  }

  async live(): Promise<never> {
    if (this.#reach !== "none") this.#queue.push({});
    this.#listen();
    const mayRenew = (): boolean =>
      this.#queue.length === 0 &&
      this.#fullness.level !== "fine" &&
      !this.#attempts.some((it) => it.isBerthed || this.#carriesResume(it)) &&
      !this.#own.isBeingRemoved &&
      allHandlersFinished();
    for (;;) {
      await condition(() => this.#queue.length > 0 || mayRenew());
      if (this.#queue.length > 0) {
        const decision = await this.#commit(this.#queue.splice(0));
        // What was queued meanwhile may drop an effect, so it is decided before any is started.
        if (this.#queue.length === 0) await this.#reconcile(decision);
        continue;
      }
      this.#story = await archive({ card: this.#card, story: this.#story, token: this.#token });
      if (mayRenew()) return this.#renew();
    }
  }

  get #attempts(): Attempt[] {
    return [...this.#roster.attempts.values()];
  }

  /** Begun again, it would not resume its child, which may not have heard yet. */
  #carriesResume({ assignment }: Attempt): boolean {
    return assignment.resumes && this.#fullness.level !== "full";
  }

  #listen(): void {
    const take = (order: Order): Promise<Reply> =>
      this.#answers.once(order, (done) => {
        const { command } = order;
        this.#queue.push({ order, done, input: command && { type: "command", command } });
      });
    setHandler(readRun, () => ({
      ...{ card: this.#card, story: this.#story, posted: this.#posted },
      execution: workflowInfo().runId,
      ...{ replies: repliesOf(this.#answers.given), pending: [], unattended: false },
    }));
    setHandler(postToRun, (order) => void take(order));
    setHandler(askRun, (order) => {
      this.#fullness.countUpdate();
      return take(order);
    });
    setHandler(fromAttempt, (word) => this.#hear(word));
    setHandler(stirRun, () => {
      this.#stir();
      this.#stirsParent = true;
      this.#queue.push({});
    });
  }

  async #hear(word: Word): Promise<boolean> {
    this.#fullness.countUpdate();
    const attempt = this.#attempts.find((it) => it.attempt === word.attempt);
    if (!attempt || attempt.isOver) return false;
    if ("handover" in word) {
      const { handover } = word;
      const counts = await this.#host.berths.tell({ tenure: handover.tenure, handover });
      this.#queue.push({});
      return counts;
    }
    await new Promise((done) => this.#queue.push({ input: word.input, done }));
    return true;
  }

  async #commit(batch: readonly Queued[]): Promise<Decision> {
    const landing = new Set(batch.map(({ attempt }) => attempt));
    const deciding: Deciding = {
      ...{ card: this.#card, story: this.#story, token: this.#token, at: Date.now() },
      inputs: batch.map(({ input = null, order }) => ({ input, request: order?.request })),
      flying: this.#attempts.filter((it) => !landing.has(it)).map(({ key }) => key),
    };
    const decision = await decide(deciding);
    const { commit, replies, token } = decision;
    this.#token = token;
    if (commit) {
      this.#story = { ...this.#story, commits: [...this.#story.commits, commit] };
      this.#fullness.countEvents(commit.events);
    }
    for (const { input = null, order, attempt, done } of batch) {
      const refused = replies.find(({ request }) => request === order?.request)?.refused ?? null;
      if (attempt) this.#landed(attempt, input, decision);
      if (order && !refused) this.#obey(order, decision);
      done?.({ refused });
    }
    return decision;
  }

  #obey({ request, command, reach, edits }: Order, { wanted }: Decision): void {
    if (edits) this.#own.edit(edits);
    if (command) this.#stirsParent = true;
    if (!reach) return;
    this.#heard = [...this.#heard.slice(1 - HEARD_KEPT), request];
    this.#reach = reach;
    this.#stir();
    // Resuming a run resumes each child that it had, once.
    if (command?.type === "resume")
      this.#toResume = new Set(wanted.filter(isChild).map(({ key }) => key));
  }

  #stir(): void {
    this.#roster.stir();
    for (const attempt of this.#attempts) attempt.isStirred = true;
  }

  #landed(attempt: Attempt, input: Untimed | null, { isStopped }: Decision): void {
    const { key, begunIn } = attempt;
    this.#roster.landed(key, input, isStopped);
    if (input?.type === "result") this.#unended.delete(attempt.assignment.effect.through ?? "");
    // The child may have moved on between its coming to rest and now.
    if (input?.type === "blocked" && attempt.isStirred) this.#roster.stir();
    if (begunIn !== null && !this.#begunIn.has(key)) this.#begunIn.set(key, begunIn);
  }

  async #reconcile(decision: Decision): Promise<void> {
    const { wanted, isStopped, cleared, summary } = decision;
    const owed = new Set(wanted.map(({ key }) => key));
    for (const keys of [this.#begunIn, this.#roster.inherited])
      for (const key of keys.keys()) if (!owed.has(key)) keys.delete(key);

    const due = this.#roster.due(wanted, isStopped ? "none" : this.#reach, Date.now);
    const launch = (effect: Wanted, past: Past): Attempt => this.#launch(effect, past);
    this.#roster.reconcile(this.#allowed(due), cleared, launch);
    if (due.length + this.#attempts.length === 0) this.#reach = "none";
    const isIdle = this.#attempts.every((it) => it.isTimer) && due.length <= this.#attempts.length;
    if (isIdle) this.#own.release(hasEnded(summary.status));
    this.#post(decision, isIdle);

    const kept = [...wanted, ...this.#attempts.map(({ assignment }) => assignment.effect)];
    const orphans = [...this.#unended].filter((id) => !kept.some(({ through }) => through === id));
    for (const id of orphans) this.#unended.delete(id);
    const parent = this.#stirsParent ? this.#card.parent : null;
    this.#stirsParent = false;
    await Promise.all([...orphans.map(cancelChild), parent && stirParent(parent)]);
  }

  /** What may be in flight while the history fills up. */
  #allowed(due: readonly Wanted[]): readonly Wanted[] {
    const { level } = this.#fullness;
    const { attempts } = this.#roster;
    if (level === "fine" || (level === "due" && this.#attempts.some((it) => it.isBerthed)))
      return due;
    return due.filter(({ key }) => {
      const attempt = attempts.get(key);
      return attempt && !(level === "full" && attempt.isBerthed);
    });
  }

  #launch(effect: Wanted, past: Past): Attempt {
    const { key, through } = effect;
    if (isChild(effect) && through) this.#unended.add(through);
    const attempt = new Attempt(this.#host, {
      ...{ card: this.#card, effect, past, reach: this.#reach },
      begunIn: this.#begunIn.get(key) ?? null,
      resumes: this.#toResume.delete(key),
    });
    void attempt.execute().then((input) => this.#queue.push({ input, attempt }));
    return attempt;
  }

  #post({ summary, pid }: Decision, isIdle: boolean): void {
    const before = this.#posted;
    const isDriven = this.#reach !== "none" || this.#attempts.length > 0;
    const now: Posted = {
      ...before,
      updatedAt: this.#story.commits.at(-1)?.at ?? before.updatedAt,
      summary,
      children: [...new Set([...before.children, ...this.#unended])],
      tending: this.#attempts.flatMap(({ assignment }) => assignment.effect.through ?? []),
      pid: isDriven ? pid : null,
      onClock: isDriven && isIdle,
      heard: this.#heard,
      handover: this.#own.berth.handover,
    };
    if (JSON.stringify(now) === JSON.stringify(before)) return;
    this.#posted = { ...now, stamp: before.stamp + 1 };
    upsertMemo({ [MEMO]: this.#posted });
    const attributes = attributesOf(now);
    if (JSON.stringify(attributes) !== JSON.stringify(attributesOf(before)))
      upsertSearchAttributes(attributes);
  }

  /** Timers, and effects that only follow another run, are simply begun again. */
  #renew(): Promise<never> {
    const renew = makeContinueAsNewFunc<(carried: Carried) => Promise<never>>({
      memo: { [MEMO]: this.#posted },
      typedSearchAttributes: attributesOf(this.#posted),
    });
    return renew({
      ...{ card: this.#card, story: this.#story, posted: this.#posted, reach: this.#reach },
      berth: this.#own.berth,
      begunIn: Object.fromEntries(this.#begunIn),
      answered: this.#answers.given,
      unended: [...this.#unended],
      toResume: [...this.#toResume],
      lostAfterMs: this.#host.lostAfterMs,
    });
  }
}

const isChild = ({ kind }: Wanted): boolean => kind === childRun.kind;
