import { z } from "zod";
import { parseDuration } from "../../kernel/duration.ts";

// The kinds of value that settings take.

function time(hint: string, mostMs: number): z.ZodType<number, string> {
  return z
    .string(hint)
    .regex(/[a-z]$/, hint)
    .transform((text) => parseDuration(text) ?? Number.POSITIVE_INFINITY)
    .refine((ms) => ms <= mostMs, hint);
}

/** Something is to wait this long, and a timer cannot wait much longer. */
export const duration = time(
  "must be a time with its unit, such as 90s, 30m or 2h, of at most 240h",
  240 * 3_600_000,
);

export const age = time("must be a time with its unit, such as 30d", Number.MAX_SAFE_INTEGER);

/** YAML reads `true` and `5` as values, but in a command they are words. */
export const word = z.preprocess(
  (value) => (typeof value === "number" || typeof value === "boolean" ? String(value) : value),
  z.string("must be text"),
);
export const words = z.array(word, "must be a list, such as [one, two]");
export const whole = (least: number): z.ZodType<number> =>
  z.preprocess(
    (value) => (typeof value === "string" && /^-?\d+$/.test(value) ? Number(value) : value),
    z.int("must be a whole number").min(least, `must be ${least} or more`),
  );

const PERCENTAGE = "must be a whole percentage, from 1 to 100";
export const percentage = z.preprocess(
  (value) =>
    typeof value === "string" && /^\d+%?$/.test(value) ? Number.parseInt(value, 10) : value,
  z.int(PERCENTAGE).min(1, PERCENTAGE).max(100, PERCENTAGE),
);

export const inside = word.refine(
  (path) => !path.startsWith("/") && !path.split("/").includes(".."),
  "must be a path inside the repository",
);

/** An object with the same kind of value under each of a few names. */
export function keyed<Name extends string, Value extends z.ZodType>(
  names: readonly Name[],
  value: Value,
): z.ZodObject<Record<Name, z.ZodOptional<Value>>, z.core.$strict> {
  const shape = Object.fromEntries(names.map((name) => [name, value.optional()]));
  return z.strictObject(shape as Record<Name, z.ZodOptional<Value>>);
}

export const command = z.array(word, "must be a list, such as [/path/to/program, argument]").min(1);

/** It is stored in the journal, so it may hold no password. */
export const address = word.refine(
  (url) => /^https?:\/\/[^/@]+(\/|$)/.test(url) && URL.canParse(url),
  "must be an http or https address, with no user or password in it",
);

export const yesOrNo = z.boolean("must be true or false");

export const place = word.refine((path) => /^~?\//.test(path), "must start with / or ~/");
