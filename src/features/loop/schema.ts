import { z } from "zod";
import { duration, inside, whole, word } from "../../app/config/values.ts";
import { AUTHORITIES, BOUNDS } from "./machine/definition.ts";

// The shape of a loop file. What its parts must say of each other is in `rules.ts`.

const NAME_HINT = "must be a name of at most 40 letters, digits, _ or -, with a letter first";

const name = z.string(NAME_HINT).regex(/^[A-Za-z][\w-]{0,39}$/, NAME_HINT);

const text = word.transform((it) => it.trim()).refine((it) => it !== "", "must not be empty");

const line = text.refine(
  (it) => !/[\n\0]/.test(it),
  "must be one line; put anything longer in a script",
);

const sentence = text.transform((it) => it.replace(/\s+/g, " "));

/** A pattern that Drover would read as a plain name guards nothing, and nobody would be told. */
const guarded = inside.refine(
  (it) => !/^!|[?\\]|\{.*,.*\}/.test(it),
  "must have no wildcard but * and **, and / between folders; list each path by itself",
);

/** One entry may stand without its list. */
const listOf = <T>(entry: z.ZodType<T>): z.ZodType<T[]> =>
  z.preprocess(
    (it) => (it === null || it === undefined || Array.isArray(it) ? (it ?? undefined) : [it]),
    z.array(entry, "must be a list"),
  );

const mapOf = <T>(value: z.ZodType<T>): z.ZodType<Record<string, T>> =>
  z.record(name, value, "must be a map of `name: value` lines");

const node = z.strictObject(
  {
    prompt: text.optional(),
    model: line.optional(),
    activation: z
      .union(
        [z.literal("brief"), z.strictObject({ every: duration })],
        "must be `{every: 10m}`, or brief",
      )
      .optional(),
    reads: listOf(name).optional(),
    writes: listOf(name).optional(),
    authority: listOf(z.enum(AUTHORITIES, `must be among ${AUTHORITIES.join(", ")}`)).optional(),
    stop: z
      .union(
        [z.enum(["closed", "answered"]), z.strictObject({ activations: whole(1) })],
        "must be closed, answered or `{activations: 5}`",
      )
      .nullish(),
  },
  "must be a map of the node's fields, or off",
);

export const loopFile = z.strictObject(
  {
    goal: text,
    rows: mapOf(line)
      .refine((it) => Object.keys(it).length > 0, "must have a row, such as `tests: npm test`")
      .refine(
        (it) => Object.keys(it).length <= BOUNDS.rows,
        `must have at most ${BOUNDS.rows} rows`,
      ),
    milestones: mapOf(listOf(name).refine((it) => it.length > 0, "must name a row")).optional(),
    red_lines: listOf(
      z.preprocess(
        (it) => (typeof it === "string" ? { rule: it } : it),
        z.strictObject({
          rule: sentence,
          paths: listOf(guarded).optional(),
          verify: line.optional(),
        }),
      ),
    ).optional(),
    owner_only: mapOf(
      z.strictObject({ paths: listOf(guarded), evidence: line.optional() }),
    ).optional(),
    standing: listOf(sentence)
      .refine((it) => it.length <= BOUNDS.standing, `must have at most ${BOUNDS.standing} entries`)
      .optional(),
    context: mapOf(sentence).optional(),
    ambient: listOf(inside).optional(),
    discover: line.optional(),
    nodes: mapOf(
      z.preprocess((it) => (it === "off" || it === false ? null : (it ?? {})), node.nullable()),
    ).optional(),
    edges: mapOf(z.enum(["state", "signal"], "must be state or signal")).optional(),
    limits: z
      .strictObject({
        rounds: whole(1),
        rounds_per_fire: whole(1),
        converge_rounds: whole(1),
        converge_lines: whole(1),
        idle_rounds: whole(1),
        revivals: whole(0),
        sweep_floor: whole(1),
      })
      .partial()
      .optional(),
  },
  "must be a map with a goal and rows",
);

export type LoopFile = z.output<typeof loopFile>;

export type NodeFields = z.output<typeof node>;
