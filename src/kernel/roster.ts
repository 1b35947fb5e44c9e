import type { Untimed } from "./decide-batch.ts";
import type { Effect } from "./effect.ts";
import { needsPerson, timer } from "./waits.ts";

/** `none` only decides commands. `work` also performs effects, and `all` waits for timers too. */
export type Reach = "none" | "work" | "all";

/** How an effect may already have been begun. */
export type Past = "none" | "inherited" | "cleared";

export interface RunningEffect {
  readonly aborted: boolean;
  abort(): void;
}

/** One run's attempts, made to match what it owes. Every host keeps one, and says how to launch. */
export class Roster<F extends RunningEffect> {
  readonly attempts = new Map<string, F>();
  /** Keys that may have been begun before, so they are looked up before they are performed. */
  readonly inherited: Set<string>;
  /** Child runs that wait for a person, and so are not driven. */
  readonly #dormant = new Set<string>();

  constructor(inherited: Iterable<string>) {
    this.inherited = new Set(inherited);
  }

  /** Those of the wanted effects that should be in flight. */
  due<E extends Effect>(wanted: readonly E[], reach: Reach, now: () => number): readonly E[] {
    if (reach === "none") return [];
    const due = wanted.filter((effect) => !needsPerson(effect) && !this.#dormant.has(effect.key));
    const isFutureTimer = (effect: Effect): boolean =>
      effect.kind === timer.kind && timer.spec(effect).untilMs > now();
    return reach === "work" && due.every(isFutureTimer) ? [] : due;
  }

  /** `cleared` is the effect whose unknown fate a person has accepted. */
  reconcile<E extends Effect>(
    due: readonly E[],
    cleared: string | null,
    launch: (effect: E, past: Past) => F,
  ): void {
    let draining = false;
    for (const [key, attempt] of this.attempts) {
      if (!due.some((effect) => effect.key === key)) attempt.abort();
      draining ||= attempt.aborted;
    }
    // A dropped effect may still be using the worktree that the next one needs.
    if (draining) return;
    for (const effect of due) {
      const { key } = effect;
      if (this.attempts.has(key)) continue;
      const begun = key === cleared ? "cleared" : "inherited";
      this.attempts.set(key, launch(effect, this.inherited.delete(key) ? begun : "none"));
    }
  }

  /** Call it once the attempt's last input is committed. An attempt that was cut short has none. */
  landed(key: string, input: Untimed | null, isStopped: boolean): void {
    this.attempts.delete(key);
    if (input?.type === "blocked") this.#dormant.add(key);
    else if (input?.type !== "result" || isStopped) this.inherited.add(key);
  }

  /** Has dormant children looked at again. Gives whether there were any. */
  stir(): boolean {
    const some = this.#dormant.size > 0;
    this.#dormant.clear();
    return some;
  }

  abortAll(): void {
    for (const attempt of this.attempts.values()) attempt.abort();
  }
}
