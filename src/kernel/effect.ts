import type { Reason } from "./errors.ts";
import type { FaultPoint } from "./fault-points.ts";

/** Something outside that should be under way. It is plain JSON. */
export interface Effect {
  /** The same for as long as the effect is owed, and never used again in its run. */
  readonly key: string;
  readonly kind: string;
  readonly spec: unknown;
  /** Held from before the effect starts until it ends. */
  readonly needs?: Need;
}

/** One of `capacity` places in a resource that all runs share. */
export interface Need {
  readonly resource: string;
  readonly capacity: number;
}

/** Ties the name of an effect to its types, for the machine that owes it and for its handler. */
export interface EffectKind<Spec, Result, Report = never> {
  readonly kind: string;
  owe(key: string, spec: Spec): Effect;
  spec(effect: Effect): Spec;
  result(input: { readonly value: unknown }): Result;
  report(input: { readonly value: unknown }): Report;
}

export function effectKind<Spec, Result, Report = never>(
  kind: string,
): EffectKind<Spec, Result, Report> {
  return {
    kind,
    owe: (key, spec) => ({ key, kind, spec }),
    spec: (effect) => effect.spec as Spec,
    result: (input) => input.value as Result,
    report: (input) => input.value as Report,
  };
}

/** What the outside world says of an effect that may have run. `unknown` parks the run. */
export type Lookup<Result> =
  | { readonly found: "done" | "interrupted"; readonly value: Result }
  | { readonly found: "absent" }
  | { readonly found: "unknown"; readonly reason: Reason };

export interface EffectContext<Report = never> {
  readonly run: string;
  readonly key: string;
  readonly signal: AbortSignal;
  /** Hands the machine a fact so far. Resolves once it is committed. */
  report(value: Report): Promise<void>;
  /** Records a fallback or an omission, for `drover show`. */
  note(note: Reason): Promise<void>;
  /** Says why it cannot get on, so that its run shows as waiting, or with null that it can again. */
  blocked(reason: Reason | null): Promise<void>;
  /** Tells whoever watches what is happening. It goes to the log, never to the journal. */
  say(text: string, level?: "action" | "output"): void;
  /** Runs `work` while no other effect, in any process, holds `resource`. */
  exclusively<T>(resource: string, work: () => Promise<T>): Promise<T>;
  /** The same, but gives null at once if another holds it. */
  ifFree<T>(resource: string, work: () => Promise<T>): Promise<T | null>;
  /** Takes the secrets out of a program's output. What is said or noted has had that done. */
  redact(text: string): string;
  faultPoint(name: FaultPoint): void;
}

/** A host's context may be an instance of a class, which spreading would not copy. */
export function contextWith<Report>(
  context: EffectContext<Report>,
  changes: Partial<EffectContext<Report>>,
): EffectContext<Report> {
  const { run, key, signal } = context;
  return {
    ...{ run, key, signal },
    report: (value) => context.report(value),
    note: (note) => context.note(note),
    blocked: (reason) => context.blocked(reason),
    say: (text, level) => context.say(text, level),
    exclusively: (resource, work) => context.exclusively(resource, work),
    ifFree: (resource, work) => context.ifFree(resource, work),
    redact: (text) => context.redact(text),
    faultPoint: (name) => context.faultPoint(name),
    ...changes,
  };
}

export interface Handler<Spec = unknown, Result = unknown, Report = unknown> {
  perform(spec: Spec, context: EffectContext<Report>): Promise<Result>;
  /**
   * Called in place of `perform` for an effect that an earlier owner, or an earlier attempt, may
   * have begun. Leave it out only where performing twice is harmless.
   */
  recover?(spec: Spec, context: EffectContext<Report>): Promise<Lookup<Result>>;
}

export type HandlerOf<Kind> =
  Kind extends EffectKind<infer Spec, infer Result, infer Report>
    ? Handler<Spec, Result, Report>
    : never;
