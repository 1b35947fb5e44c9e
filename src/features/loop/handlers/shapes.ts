import { z } from "zod";
import { parseDuration } from "../../../kernel/duration.ts";
import { clip } from "../../../kernel/text.ts";
import { BOUNDS } from "../machine/definition.ts";

// What a node may hand back on each edge. Text becomes one line, so no entry can pass for two.

const MAX_STATE_LINES = 150;

const text = (most: number): z.ZodString =>
  z
    .string("must be text")
    .trim()
    .min(1, "must not be empty")
    .max(most, `must be at most ${most} characters`);

const line = (most = 600): z.ZodType<string> => text(most).transform((it) => clip(it, most));

const summary = z.string("must be text").transform((it) => clip(it, 300));

const optional = <T>(shape: z.ZodType<T>): z.ZodType<T | null> =>
  z
    .preprocess((it) => (it === "" ? null : it), shape.nullish())
    .transform((it) => it ?? null)
    .default(null);

const list = <T>(shape: z.ZodType<T>, most: number): z.ZodType<T[]> =>
  z
    .array(shape, "must be a list")
    .max(most, `must have at most ${most} entries`)
    .nullish()
    .transform((it) => it ?? []);

/** It is used exactly as it is given, so it is never reflowed. */
const exact = (most: number): z.ZodString => text(most).regex(/^[^\n\r\0]*$/, "must be one line");

const path = exact(200)
  .refine(
    (it) => !it.startsWith("/") && !it.split("/").includes(".."),
    "must be relative to the top of the repository",
  )
  .refine((it) => (it.match(/\*+/g) ?? []).length <= 4, "must have at most 4 wildcards");

const work = {
  paths: z
    .array(path, "must be a list of paths or globs")
    .max(20, "must have at most 20 entries; use a glob"),
  verify: exact(500),
  context: list(line(40), 8),
};

const slice = z.strictObject({ item: line(), ...work });

const ask = z.strictObject({
  question: line(),
  why: line(),
  options: z.array(line(200)).min(2, "must have 2 or 3 entries").max(3, "must have 2 or 3 entries"),
});

export const ledgerShape = z
  .strictObject({
    summary,
    next: slice.nullish(),
    notes: z
      .array(line(), "must be a list")
      .max(BOUNDS.notes, `must have at most ${BOUNDS.notes} entries`)
      .optional(),
    gaps: list(slice.extend({ blocking: z.boolean().default(false) }), 2 * BOUNDS.gaps),
    drop_gaps: list(line(40), BOUNDS.gaps),
    decision: optional(line()),
    nothing_to_remove: optional(line()),
    ask: optional(ask),
  })
  .transform(({ drop_gaps, nothing_to_remove, ...rest }) => ({
    ...rest,
    dropGaps: drop_gaps,
    nothingToRemove: nothing_to_remove,
  }));

const id = optional(line(40));

const cap = text(20)
  .transform((it) => parseDuration(it) ?? 0)
  .refine((ms) => ms > 0, "must be a time such as 10m");

const order = z.discriminatedUnion(
  "kind",
  [
    z.strictObject({ kind: z.literal("accept"), boundary: line(100), reason: line() }),
    z.strictObject({ kind: z.literal("stop"), action: line(), until: line() }),
    z.strictObject({
      kind: z.enum(["redo", "plan"]),
      action: line(),
      reason: line(),
      ...work,
      gap: id,
      supersedes: id,
    }),
    z
      .strictObject({
        kind: z.literal("brief"),
        question: optional(line()),
        constraints: optional(line()),
        cap: optional(cap),
        context: work.context,
        gap: id,
      })
      .transform(({ cap: capMs, ...rest }) => ({ ...rest, capMs })),
  ],
  "must be one of accept, redo, plan, stop, brief",
);

export const directivesShape = z.strictObject({
  summary,
  issue: list(order, 2 * BOUNDS.directives),
  standing: list(line(), 2 * BOUNDS.standing),
  retire: list(line(40), BOUNDS.standing),
  breach: optional(line()),
  ask: optional(ask),
});

export const findingsShape = z.strictObject({
  status: z.enum(["complete", "partial", "blocked"], "must be complete, partial or blocked"),
  answer: line(1000),
  options: list(
    z.strictObject({ option: line(), fit: line(), tradeoff: line(), evidence: line() }),
    8,
  ),
  recommendation: optional(line(1000)),
});

export const CHANNEL_SHAPES = {
  state: text(12_000)
    .refine(
      (it) => it.split("\n").length <= MAX_STATE_LINES,
      `must be at most ${MAX_STATE_LINES} lines`,
    )
    .transform((it) => [it]),
  signal: list(line(), 4 * BOUNDS.signals),
};
