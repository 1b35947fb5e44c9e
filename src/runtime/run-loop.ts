import { decideBatch, type Untimed } from "../kernel/decide-batch.ts";
import type { Effect, Handler } from "../kernel/effect.ts";
import type { Notice } from "../kernel/engine.ts";
import { InputError, type Reason } from "../kernel/errors.ts";
import type { Command, Machine } from "../kernel/machine.ts";
import { type Past, type Reach, Roster } from "../kernel/roster.ts";
import { intended, type Run, summarize } from "../kernel/run.ts";
import { childRun } from "../kernel/waits.ts";
import { Attempt, type AttemptHost } from "./attempt.ts";
import type { Children } from "./children.ts";
import type { Inbox, Reply } from "./inbox.ts";
import type { Journal } from "./journal.ts";
import type { Lease } from "./run-table.ts";

const EVENTS_PER_SNAPSHOT = 1000;

/** What every loop of one host shares. */
export interface Services extends Pick<AttemptHost, "resources" | "faultPoint" | "now" | "redact"> {
  handler(effect: string, runKind: string): Promise<Handler>;
  readonly journal: Journal;
  readonly inbox: Inbox;
  readonly build: string;
  publish(notice: Notice): void;
  readonly children: Children;
}

interface Queued {
  readonly input: Untimed;
  /** The inbox request that this input answers. */
  readonly request?: string;
  /** The attempt that this input ends. */
  readonly attempt?: Attempt;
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
  readonly #host: AttemptHost;
  readonly #roster: Roster<Attempt>;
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
    // A person's permission to repeat an effect holds only for the process that they gave it to.
    this.#run = { ...run, cleared: null };
    this.#seq = lease.row.seq;
    this.#roster = new Roster(intended(machine, run).map(({ key }) => key));
    this.#host = {
      ...services,
      run: run.id,
      handler: (effect) => services.handler(effect, machine.kind),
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
    if (command?.type === "resume") this.#toResume = new Set(this.#roster.inherited);
    this.readInbox();
    if (command) {
      const done = (refused: Reason | null): void => {
        if (refused) this.fail(InputError.from(refused));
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
        const { stop, cleared } = this.#run;
        const due = this.#roster.due(
          wanted,
          this.#stopping || stop ? "none" : reach,
          this.#services.now,
        );
        this.#roster.reconcile(due, cleared, (effect, past) => this.#launch(effect, past));
        if (this.#childrenChanged(wanted)) {
          await this.#services.children.cancelOrphans(this.#run.id, wanted);
          // A dropped attempt may have landed meanwhile, and made way for the next.
          continue;
        }
      } catch (error) {
        this.fail(error);
      }
      if (this.#queue.length > 0) continue;
      if (this.#roster.attempts.size === 0) break;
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
    if (this.#roster.stir()) this.#wake?.();
  }

  /** Ends the effects in flight. What they report on the way out is still recorded. */
  stop(): void {
    this.#stopping = true;
    this.#roster.abortAll();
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
    let refusals: readonly (Reason | null)[] = [];
    try {
      if (this.#failure) return;
      const inputs = batch.map(({ input }) => input);
      const decided = decideBatch(machine, this.#run, inputs, at);
      refusals = decided.refusals;
      const replies = batch.flatMap(({ request }, index): Reply[] =>
        request === undefined ? [] : [{ request, refused: refusals[index] ?? null }],
      );
      const { events, run: state } = decided;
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
      batch.forEach(({ attempt, input, request, done }, index) => {
        if (attempt) this.#landed(attempt, input);
        if (request !== undefined) this.#requests.delete(request);
        done?.(refusals[index] ?? null);
      });
    }
  }

  #launch(effect: Effect, past: Past): Attempt {
    const attempt = new Attempt(this.#host, effect);
    void attempt.execute(past).then((input) => {
      if (input) return this.#enqueue({ input, attempt });
      this.#landed(attempt, null);
      this.#wake?.();
    });
    return attempt;
  }

  #landed({ key }: Attempt, input: Untimed | null): void {
    this.#roster.landed(key, input, this.#run.stop !== null);
  }

  #childrenChanged(wanted: readonly Effect[]): boolean {
    const before = this.#children;
    const now = wanted.filter(({ kind }) => kind === childRun.kind);
    this.#children = now;
    return before?.some(({ key }) => !now.some((effect) => effect.key === key)) ?? true;
  }
}
