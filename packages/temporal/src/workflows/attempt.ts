import {
  ActivityCancellationType,
  ActivityFailure,
  CancellationScope,
  isCancellation,
  proxyActivities,
  sleep,
  TimeoutFailure,
  uuid4,
  workflowInfo,
} from "@temporalio/workflow";
import type { Untimed } from "../../../../src/kernel/decide-batch.ts";
import { errorMessage } from "../../../../src/kernel/errors.ts";
import type { RunningEffect } from "../../../../src/kernel/roster.ts";
import { timer } from "../../../../src/kernel/waits.ts";
import type { Assignment, Berth, Outcome } from "../../../../src/runtime/cluster/contract.ts";
import { type Activities, workerQueue } from "../protocol.ts";
import type { Berths } from "./berths.ts";

/** An effect bounds its own time, and heartbeats show that its worker lives. */
const NO_LIMIT = "3650 days";

const SHOW_WAIT_AFTER_MS = 3000;

const NO_ROOM = {
  code: "workers_busy",
  message:
    "Waiting for its worker, or for another with room. Each takes only so many runs at a time.",
  remedies: [
    {
      label: "Start a worker with more room",
      operation: "start_worker",
      arguments: { slots: null },
    },
  ],
} as const;

export interface AttemptHost {
  readonly berths: Berths;
  readonly lostAfterMs: number;
  /** Queues an input that does not end the attempt. */
  submit(input: Untimed): void;
  /** A worker has died under an attempt. */
  crashed(): void;
}

/**
 * One attempt at one effect: a timer, or an activity. Temporal does not retry it. The run does, as
 * an inherited effect, so that the next attempt calls `recover` with the spec that is owed by then.
 */
export class Attempt implements RunningEffect {
  readonly attempt = uuid4();
  readonly assignment: Omit<Assignment, "attempt" | "berth">;
  aborted = false;
  /** Its activity has ended, so any further word from it is a dead worker's. */
  isOver = false;
  /** Something may have moved its child run on since it began. */
  isStirred = false;
  /** A death was counted while it flew, so one death is not counted for each parallel branch. */
  isMourned = false;
  /** The tenure in which it may have begun. Null if it is known not to have. */
  begunIn: number | null = null;
  readonly #host: AttemptHost;
  readonly #scope = new CancellationScope();

  constructor(host: AttemptHost, assignment: Attempt["assignment"]) {
    this.#host = host;
    this.assignment = assignment;
  }

  get key(): string {
    return this.assignment.effect.key;
  }

  get isTimer(): boolean {
    return this.assignment.effect.kind === timer.kind;
  }

  /** It works in the run's folders. */
  get isBerthed(): boolean {
    return !this.isTimer && !this.assignment.effect.through;
  }

  abort(): void {
    this.aborted = true;
    this.#scope.cancel();
  }

  /** Never throws. Gives what the run should hear, or null for an attempt that was cut short. */
  async execute(): Promise<Untimed | null> {
    try {
      return await this.#scope.run(() => (this.isTimer ? this.#sleep() : this.#perform()));
    } catch (error) {
      if (isCancellation(error)) return null;
      const cause = errorMessage(error instanceof ActivityFailure ? error.cause : error);
      const message = `A worker could not perform ${this.key}: ${cause}\nLook at its output, then resume.`;
      return { type: "fault", key: this.key, reason: { code: "worker_failed", message } };
    }
  }

  async #sleep(): Promise<Untimed> {
    const left = timer.spec(this.assignment.effect).untilMs - Date.now();
    if (left > 0) await sleep(left);
    return { type: "result", key: this.key, value: null };
  }

  async #perform(): Promise<Untimed | null> {
    const { berths, crashed } = this.#host;
    const berth = this.isBerthed ? await this.#findBerth() : null;
    const tenure = berth?.tenure ?? 0;
    this.begunIn = tenure;
    let outcome: Outcome;
    try {
      outcome = await this.#on(berth)
        .perform({ ...this.assignment, attempt: this.attempt, berth })
        .finally(() => {
          this.isOver = true;
        });
    } catch (error) {
      const cause = error instanceof ActivityFailure ? error.cause : null;
      if (!(cause instanceof TimeoutFailure)) throw error;
      const neverCame = cause.timeoutType === "SCHEDULE_TO_START";
      if (neverCame) this.begunIn = null;
      else if (!this.isMourned) crashed();
      if (berth) await berths.tell({ tenure, lost: neverCame ? "gone" : "silent" });
      return null;
    }
    const { input, handover, leaving } = outcome;
    if (leaving === "untouched") this.begunIn = null;
    if (!berth) return input;
    const counts = await berths.tell({ tenure, handover });
    if (leaving) await berths.tell({ tenure, lost: "gone" });
    return counts ? input : null;
  }

  async #findBerth(): Promise<Berth> {
    const { berths, submit } = this.#host;
    const { key } = this;
    const ready = berths.atOnce();
    if (ready) return ready;
    const patience = new CancellationScope();
    const shown = patience
      .run(() => sleep(SHOW_WAIT_AFTER_MS))
      .then(
        () => {
          submit({ type: "blocked", key, reason: NO_ROOM });
          return true;
        },
        () => false,
      );
    const berth = await berths.find().finally(() => patience.cancel());
    if (await shown) submit({ type: "blocked", key, reason: null });
    return berth;
  }

  #on(berth: Berth | null): Activities {
    const { lostAfterMs } = this.#host;
    return proxyActivities<Activities>({
      ...(berth?.worker && {
        taskQueue: workerQueue(workflowInfo().taskQueue, berth.worker),
        scheduleToStartTimeout: lostAfterMs,
      }),
      startToCloseTimeout: NO_LIMIT,
      heartbeatTimeout: lostAfterMs,
      retry: { maximumAttempts: 1 },
      // What it reports and saves on the way out is still recorded.
      cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
      summary: this.key,
    });
  }
}
