import { decideRun, type RunInput } from "../kernel/decide-run.ts";
import type { Effect } from "../kernel/effect.ts";
import type { Notice } from "../kernel/engine.ts";
import { explain, InputError, invariant, type Reason } from "../kernel/errors.ts";
import { type Command, Draft, type Event, isRefusal, type Machine } from "../kernel/machine.ts";
import { evolveRun, intended, type Run, type RunEvent, summarize } from "../kernel/run.ts";
import { childRun, needsPerson, timer } from "../kernel/waits.ts";
import type { Children } from "./children.ts";
import { Flight, type Ground, type Past, type Untimed } from "./flight.ts";
import type { Inbox, Reply } from "./inbox.ts";
import type { Journal } from "./journal.ts";
import type { Lease } from "./run-table.ts";

const EVENTS_PER_SNAPSHOT = 1000;

/** What every loop of one host shares. */
export interface Services
  extends Pick<Ground, "resources" | "faultPoint" | "now" | "performer" | "redact"> {
  readonly journal: Journal;
  readonly inbox: Inbox;
  readonly build: string;
  publish(notice: Notice): void;
  readonly children: Children;
}

/** `none` only decides commands. `work` also performs effects, and `all` waits for timers too. */
export type Reach = "none" | "work" | "all";

interface Queued {
  readonly input: Untimed;
  /** The inbox request that this input answers. */
  readonly request?: string;
  /** The flight that this input ends. */
  readonly flight?: Flight;
  readonly done?: (refused: Reason | null) => void;
}

/**
 * The one loop of an owned run: decide what is queued, commit it, then make the effects in flight
 * match what is owed. Callbacks only queue inputs, and no effect starts before its commit.
 */
export class RunLoop {
  readonly lease: Lease;
  readonly #services: Services;
  readonly #machine: Machine;
  readonly #ground: Ground;
  readonly #flights = new Map<string, Flight>();
  /** Keys that may have been begun before, so they are looked up before they are performed. */
  readonly #inherited: Set<string>;
  /** Child runs that wait for a person, and so are not driven. */
  readonly #dormant = new Set<string>();
  readonly #requests = new Set<string>();
  #toResume = new Set<string>();
  #reach: Reach = "none";
  #children: readonly Effect[] | null = null;
  #run: Run;
  #seq: number;
  #queue: Queued[] = [];
  #wake: (() => void) | null = null;
  #stopping = false;
  #failure: { error: unknown } | null = null;

  constructor(services: Services, machine: Machine, lease: Lease, run: Run) {
    this.#services = services;
    this.#machine = machine;
    this.lease = lease;
    // A person's leave to repeat an effect holds only for the process that they gave it to.
    this.#run = { ...run, cleared: null };
    this.#seq = lease.row.seq;
    this.#inherited = new Set(intended(machine, run).map(({ key }) => key));
    this.#ground = {
      ...services,
      run: run.id,
      driveChild: (effect, signal) => {
        // Resuming a run resumes each child that it had, once.
        const command = this.#toResume.delete(effect.key) ? { type: "resume" } : undefined;
        return services.children.drive(run.id, effect, {
          signal,
          command,
          skipTimers: this.#reach === "work",
        });
      },
      say: (text, type) => services.publish({ type, run: run.id, at: services.now(), text }),
      submit: (input) =>
        new Promise((resolve, reject) => {
          const done = (): void => (this.#failure ? reject(this.#failure.error) : resolve());
          this.#enqueue({ input, done });
        }),
    };
  }

  /** Resolves when the run has ended, waits for someone or was stopped, with nothing in flight. */
  async drive(reach: Reach, command?: Command): Promise<void> {
    this.#reach = reach;
    if (command?.type === "resume") this.#toResume = new Set(this.#inherited);
    this.readInbox();
    if (command) {
      const done = (refused: Reason | null): void => {
        if (refused) this.fail(new InputError(refused.code, refused.message));
      };
      this.#enqueue({ input: { type: "command", command }, done });
    }
    if (this.lease.seized) this.#enqueue({ input: { type: "crashed" } });

    for (;;) {
      try {
        if (this.#queue.length > 0) await this.#commit(this.#queue.splice(0));
        // What was queued meanwhile may drop an effect, so it is decided before any is started.
        if (this.#queue.length > 0) continue;
        const wanted = intended(this.#machine, this.#run);
        this.#reconcile(this.#due(wanted, reach));
        if (this.#childrenChanged(wanted)) {
          await this.#services.children.cancelOrphans(this.#run.id, wanted);
          // A dropped flight may have landed meanwhile, and made way for the next.
          continue;
        }
      } catch (error) {
        this.fail(error);
      }
      if (this.#queue.length > 0) continue;
      if (this.#flights.size === 0) break;
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
    }
    if (this.#failure) throw this.#failure.error;
  }

  readInbox(): void {
    for (const { request, command } of this.#services.inbox.unanswered(this.#run.id)) {
      if (this.#requests.has(request)) continue;
      this.#requests.add(request);
      this.#enqueue({ input: { type: "command", command }, request });
    }
  }

  /** Has dormant children looked at again, since another process may have moved them on. */
  stirChildren(): void {
    if (this.#dormant.size === 0) return;
    this.#dormant.clear();
    this.#wake?.();
  }

  /** Ends the effects in flight. What they report on the way out is still recorded. */
  stop(): void {
    this.#stopping = true;
    for (const flight of this.#flights.values()) flight.abort();
  }

  /** Stops, writes nothing more, and makes `drive` throw. */
  fail(error: unknown): void {
    this.#failure ??= { error };
    this.stop();
  }

  #enqueue(queued: Queued): void {
    this.#queue.push(queued);
    this.#wake?.();
  }

  async #commit(batch: readonly Queued[]): Promise<void> {
    const { journal, build, faultPoint, now, publish } = this.#services;
    const machine = this.#machine;
    const at = now();
    const draft = new Draft(this.#run, (run, event) => evolveRun(machine, run, event));
    let refusals: (Reason | null)[] = [];
    try {
      if (this.#failure) return;
      refusals = batch.map(({ input }) => this.#decide(draft, { ...input, at }));
      const replies = batch.flatMap(({ request }, index): Reply[] =>
        request === undefined ? [] : [{ request, refused: refusals[index] ?? null }],
      );
      const { events, state } = draft;
      if (events.length + replies.length === 0) return;

      const after = this.#seq;
      const snapshotDue = (after % EVENTS_PER_SNAPSHOT) + events.length >= EVENTS_PER_SNAPSHOT;
      const snapshot = snapshotDue ? { build, state } : null;
      const summary = summarize(machine, state);
      const label = events[0]?.type ?? "reply";
      const { lease } = this;
      const { format } = machine;
      faultPoint("commit.before", label);
      await journal.append({ lease, after, at, format, events, summary, snapshot, replies });
      faultPoint("commit.after", label);
      this.#run = state;
      this.#seq += events.length;
      publish({ type: "events", run: state.id, at, events, summary });
    } catch (error) {
      this.fail(error);
    } finally {
      batch.forEach(({ flight, input, request, done }, index) => {
        if (flight) this.#landed(flight, input);
        if (request !== undefined) this.#requests.delete(request);
        done?.(refusals[index] ?? null);
      });
    }
  }

  /** A machine that throws has a bug. That parks its own run and leaves the others be. */
  #decide(draft: Draft<Run, Event>, input: RunInput): Reason | null {
    const trial = new Draft(draft.state, (run, event) => evolveRun(this.#machine, run, event));
    try {
      const decision = decideRun(this.#machine, draft.state, input);
      if (isRefusal(decision)) {
        invariant(input.type === "command", `${input.type} refused: ${decision.refused.message}`);
        return decision.refused;
      }
      trial.add(...decision);
      const unheard =
        input.type === "result" &&
        intended(this.#machine, trial.state).some(({ key }) => key === input.key);
      invariant(!unheard, "an effect is still owed after its result");
    } catch (error) {
      const reason = explain(error);
      const parked: RunEvent = { type: "run.stopped", stop: { how: "parked", reason } };
      if (input.type !== "command" && !draft.state.stop) draft.add(parked);
      return reason;
    }
    draft.events.push(...trial.events);
    draft.state = trial.state;
    return null;
  }

  #due(wanted: readonly Effect[], reach: Reach): readonly Effect[] {
    if (this.#stopping || this.#run.stop || reach === "none") return [];
    const due = wanted.filter((effect) => !needsPerson(effect) && !this.#dormant.has(effect.key));
    const isFutureTimer = (effect: Effect): boolean =>
      effect.kind === timer.kind && timer.spec(effect).untilMs > this.#services.now();
    return reach === "work" && due.every(isFutureTimer) ? [] : due;
  }

  #reconcile(due: readonly Effect[]): void {
    let draining = false;
    for (const [key, flight] of this.#flights) {
      if (!due.some((effect) => effect.key === key)) flight.abort();
      draining ||= flight.aborted;
    }
    // A dropped effect may still be using the worktree that the next one needs.
    if (draining) return;
    for (const effect of due) if (!this.#flights.has(effect.key)) this.#launch(effect);
  }

  #launch(effect: Effect): void {
    const flight = new Flight(this.#ground, effect);
    this.#flights.set(effect.key, flight);
    void flight.fly(this.#past(effect.key)).then((input) => {
      if (input) return this.#enqueue({ input, flight });
      this.#landed(flight, null);
      this.#wake?.();
    });
  }

  #past(key: string): Past {
    if (!this.#inherited.delete(key)) return "none";
    return this.#run.cleared === key ? "cleared" : "inherited";
  }

  #landed({ key }: Flight, input: Untimed | null): void {
    this.#flights.delete(key);
    if (input?.type === "blocked") this.#dormant.add(key);
    else if (input?.type !== "result" || this.#run.stop) this.#inherited.add(key);
  }

  #childrenChanged(wanted: readonly Effect[]): boolean {
    const before = this.#children;
    const now = wanted.filter(({ kind }) => kind === childRun.kind);
    this.#children = now;
    return before?.some(({ key }) => !now.some((effect) => effect.key === key)) ?? true;
  }
}
