import { setTimeout as sleep } from "node:timers/promises";
import type { Untimed } from "../kernel/decide-batch.ts";
import type { Effect, EffectContext, Handler } from "../kernel/effect.ts";
import { DroverError, explain, type Reason, reasonOf } from "../kernel/errors.ts";
import type { FaultPoint } from "../kernel/fault-points.ts";
import { forRun } from "../kernel/remedy.ts";
import type { Past } from "../kernel/roster.ts";
import { childRun, timer } from "../kernel/waits.ts";
import type { FaultHook } from "./fault-injection.ts";
import type { Resources } from "./resources.ts";

/** What an attempt needs of the loop that started it. */
export interface AttemptHost {
  readonly run: string;
  readonly resources: Pick<Resources, "holding" | "ifFree">;
  readonly faultPoint: FaultHook;
  now(): number;
  redact(text: string): string;
  handler(kind: string): Promise<Handler>;
  /** Drives a child run until it ends or waits, and says which. */
  driveChild(effect: Effect, signal: AbortSignal): Promise<Untimed>;
  submit(input: Untimed): Promise<void>;
  say(text: string, level: "action" | "output"): void;
}

/** A timer looks at the clock this often, because a sleeping machine stops `setTimeout`. */
const CLOCK_CHECK_MS = 1000;

/** One attempt at one effect, and the context that its handler sees. */
export class Attempt implements EffectContext<unknown> {
  readonly effect: Effect;
  readonly #host: AttemptHost;
  #controller: AbortController | undefined;

  constructor(host: AttemptHost, effect: Effect) {
    this.#host = host;
    this.effect = effect;
  }

  get run(): string {
    return this.#host.run;
  }

  get key(): string {
    return this.effect.key;
  }

  /** Made on first use: a controller costs as much as the rest of a small step. */
  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    return this.#controller.signal;
  }

  get aborted(): boolean {
    return this.#controller?.signal.aborted ?? false;
  }

  abort(): void {
    this.#controller ??= new AbortController();
    this.#controller.abort();
  }

  report(value: unknown): Promise<void> {
    return this.#host.submit({ type: "report", key: this.key, value });
  }

  note(note: Reason): Promise<void> {
    return this.#host.submit({ type: "note", note: this.#redacted(note) });
  }

  blocked(why: Reason | null): Promise<void> {
    const reason = why && this.#redacted(why);
    return this.#host.submit({ type: "blocked", key: this.key, reason });
  }

  say(text: string, level: "action" | "output" = "action"): void {
    this.#host.say(this.redact(text), level);
  }

  exclusively<T>(resource: string, work: () => Promise<T>): Promise<T> {
    return this.#host.resources.holding({ resource, capacity: 1 }, this, work);
  }

  ifFree<T>(resource: string, work: () => Promise<T>): Promise<T | null> {
    return this.#host.resources.ifFree(resource, this.run, work);
  }

  redact(text: string): string {
    return this.#host.redact(text);
  }

  faultPoint(name: FaultPoint): void {
    this.#host.faultPoint(name, this.key);
  }

  /** Never throws. Gives what the run should hear, or null for an attempt that was cut short. */
  async execute(past: Past): Promise<Untimed | null> {
    try {
      return await this.#carryOut(past);
    } catch (error) {
      if (this.aborted) return null;
      if (error instanceof Error && !(error instanceof DroverError)) {
        this.say(error.stack ?? error.message, "output");
      }
      return { type: "fault", key: this.key, reason: this.#redacted(explain(error)) };
    }
  }

  #redacted({ code, message, remedies }: Reason): Reason {
    return forRun(reasonOf({ code, message: this.redact(message), remedies }), this.run);
  }

  async #carryOut(past: Past): Promise<Untimed> {
    const { effect, key } = this;
    if (effect.kind === childRun.kind) return this.#host.driveChild(effect, this.signal);
    if (effect.kind === timer.kind) return { type: "result", key, value: await this.#sleep() };

    const handler = await this.#host.handler(effect.kind);
    if (past !== "none" && handler.recover) {
      const lookup = await handler.recover(effect.spec, this);
      this.faultPoint("effect.recovered");
      if ("value" in lookup) return { type: "result", key, value: lookup.value };
      if (lookup.found === "unknown" && past !== "cleared") {
        return { type: "unknown", key, reason: lookup.reason };
      }
    }
    if (this.aborted) this.signal.throwIfAborted();
    return { type: "result", key, value: await this.#perform(handler) };
  }

  #perform(handler: Handler): Promise<unknown> {
    const { needs, spec } = this.effect;
    if (!needs) return handler.perform(spec, this);
    const message = `Waiting for one of the ${needs.capacity} places in "${needs.resource}".`;
    const onWait = (waiting: boolean): Promise<void> =>
      this.blocked(waiting ? { code: "resource_busy", message } : null);
    return this.#host.resources.holding(needs, { run: this.run, signal: this.signal, onWait }, () =>
      handler.perform(spec, this),
    );
  }

  async #sleep(): Promise<null> {
    const left = (): number => timer.spec(this.effect).untilMs - this.#host.now();
    while (left() > 0) await sleep(Math.min(left(), CLOCK_CHECK_MS), null, { signal: this.signal });
    return null;
  }
}
