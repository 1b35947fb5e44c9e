import type { z } from "zod";

// A repository sets a marked setting freely. Any other takes effect once the user has approved it.

/** `own` is what the setting would be without the repository. */
type Rule<T> = (value: T, own: T) => boolean;

const rules = new WeakMap<z.ZodType, Rule<never>>();

/** Marks a setting, with all that is under it. `when` leaves only some values free. */
export function free<S extends z.ZodType>(schema: S, when: Rule<z.output<S>> = () => true): S {
  // Settings share their kinds of value, so the mark goes on a copy.
  const copy = schema.clone();
  rules.set(copy, when);
  return copy;
}

export function ruleOf(schema: z.ZodType): Rule<unknown> | undefined {
  return rules.get(schema) as Rule<unknown> | undefined;
}

export const noMore = (value: number, own: number): boolean => value <= own;

export const unchanged = (value: unknown, own: unknown): boolean => value === own;

export const noOthers = (value: readonly string[] = [], own: readonly string[] = []): boolean =>
  value.every((it) => own.includes(it));
