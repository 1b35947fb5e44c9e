import { Validator } from "@cfworker/json-schema";
import type { Blobs } from "../../../adapters/files/blobs.ts";
import { type Json, objectsIn } from "../../../adapters/process/objects.ts";
import { causeIn } from "../../../adapters/proof/results/why-failed.ts";
import { errorMessage } from "../../../kernel/errors.ts";
import { isRecord, own } from "../../../kernel/record.ts";
import { clip } from "../../../kernel/text.ts";
import { asText, compare } from "../../../steps/condition.ts";
import type { Reading, ReadingRules } from "../machine/contracts.ts";
import type { Value } from "../machine/values.ts";

const MAX_INLINE_CHARS = 4000;
const EXCERPT_CHARS = 4000;
const MAX_UPDATES = 200;

const ROUTING_FIELDS = [
  "outcome",
  "failure_reason",
  "preferred_next_label",
  "preferred_label",
  "suggested_next_ids",
  "context_updates",
];

export const isRouting = (object: Json): boolean => ROUTING_FIELDS.some((field) => field in object);

/**
 * Reads what a step said. `routes` is whether a routing object counts where no schema asks for one,
 * and `own` is the context values that its kind of step always sets.
 */
export async function read(
  blobs: Blobs,
  { node, schema, searches, fields = [], candidates }: ReadingRules,
  said: { text: string; routes: boolean; own: Json; hasFailed?: boolean },
): Promise<{ reading: Reading; problem: string | null }> {
  const { text } = said;
  const custom = schema !== null && schema !== "routing";
  const objects = schema !== null || said.routes ? objectsIn(text) : [];
  const routing = custom ? undefined : objects.findLast(isRouting);
  const output = custom ? objects.at(-1) : undefined;
  const named = candidates && winnerIn(text, objects, candidates);
  const winner = candidates?.find((name) => name === named);
  const problem =
    (custom ? schemaProblem(schema, output) : schema && routingProblem(routing)) ??
    (named && !winner ? `its winner is none of the branches ${JSON.stringify(candidates)}` : null);

  const {
    outcome,
    failure_reason,
    notes,
    suggested_next_ids: ids,
    context_updates: given,
  } = routing ?? {};
  const word = (value: unknown): string | null =>
    typeof value === "string" && value.trim() ? clip(value, 500) : null;
  const values = {
    ...Object.fromEntries(Object.entries(isRecord(given) ? given : {}).slice(0, MAX_UPDATES)),
    ...(output && !problem && outputValues(node, output, fields)),
    ...said.own,
  };
  const updates: [string, Value][] = [];
  for (const [key, json] of Object.entries(values)) {
    const stored = asText(json);
    if (stored.length <= MAX_INLINE_CHARS) updates.push([key, { json }]);
    else {
      const passes = searches.filter((test) => compare(json, test));
      updates.push([key, { blob: await blobs.put(stored), preview: clip(stored, 300), passes }]);
    }
  }
  const cause = said.hasFailed && causeIn(text);
  const reading = {
    word: word(outcome),
    why: word(failure_reason) ?? word(notes),
    label: word(routing?.preferred_next_label ?? routing?.preferred_label),
    suggested: Array.isArray(ids) ? ids.slice(0, 20).flatMap((id) => word(id) ?? []) : [],
    updates: Object.fromEntries(updates),
    winner,
    excerpt: text.trimEnd().slice(-EXCERPT_CHARS),
    ...(cause && { cause }),
  };
  return { reading, problem };
}

/** A field that is missing is stored too, or an earlier visit's value would stand. */
function outputValues(node: string, output: Json, fields: readonly string[]): Json {
  const inside = (value: unknown, name: string): unknown =>
    isRecord(value) ? own(value, name) : null;
  return Object.fromEntries([
    [`output.${node}`, output],
    ...fields.map((it) => [`output.${node}.${it}`, it.split(".").reduce(inside, output) ?? null]),
  ]);
}

/** Attractor's joins name the winner in a context value, and a terse model says only its name. */
function winnerIn(text: string, objects: readonly Json[], candidates: readonly string[]): string {
  const said = objects.map(
    ({ winner, context_updates: given }) =>
      winner ?? (isRecord(given) ? given["parallel.fan_in.best_id"] : null),
  );
  return asText(said.findLast(Boolean) ?? candidates.find((name) => name === text.trim()));
}

function routingProblem(routing: Json | undefined): string | null {
  if (!routing) return `it has no JSON object with one of the fields ${ROUTING_FIELDS.join(", ")}`;
  const fits = (field: string, value: unknown): boolean => {
    if (field === "context_updates") return isRecord(value);
    return field === "suggested_next_ids" ? Array.isArray(value) : typeof value === "string";
  };
  const wrong = ROUTING_FIELDS.find(
    (field) => (routing[field] ?? null) !== null && !fits(field, routing[field]),
  );
  return wrong ? `its "${wrong}" has the wrong type` : null;
}

function schemaProblem(schema: string, output: Json | undefined): string | null {
  if (!output) return "it has no JSON object";
  try {
    const { errors } = new Validator(JSON.parse(schema), "2020-12", false).validate(output);
    const said = errors
      .slice(0, 5)
      .map(({ instanceLocation, error }) => `${instanceLocation}: ${error}`);
    return errors.length === 0
      ? null
      : `its last JSON object does not fit the schema (${said.join(" ")})`;
  } catch (error) {
    return `the schema cannot be applied (${errorMessage(error)})`;
  }
}
