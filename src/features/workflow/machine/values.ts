import { clip } from "../../../kernel/text.ts";
import { asText, type Clause, clausesOf, compare } from "../../../steps/condition.ts";
import type { BlobHash } from "../../../steps/context/prompt.ts";
import { allNodes, type Graph, type Node } from "../dot/graph.ts";

export type Test = Pick<Clause, "op" | "value">;

/**
 * One context value. A large one is a blob, and the effect that stored it has already tried the
 * graph's `contains` and `matches` tests on it, so conditions still see the value itself.
 */
export type Value =
  | { readonly json: unknown }
  | { readonly blob: BlobHash; readonly preview: string; readonly passes: readonly Test[] };

export type Values = Readonly<Record<string, Value>>;

/** Keys that belong to the engine, or that a preamble shows under their step. */
const UNLISTED =
  /^((internal|graph|thread|response|human\.gate)\.|current|(outcome|last_stage|last_response|preferred_label|command\.output|tool\.output|tool_stdout|parallel\.results|failure_signature)$)/;

export function plain(values: Readonly<Record<string, unknown>>): Values {
  return Object.fromEntries(Object.entries(values).map(([key, json]) => [key, { json }]));
}

export function passes(value: Value | undefined, test: Test): boolean {
  if (!value || "json" in value) return compare(value?.json, test);
  if (test.op !== "contains" && test.op !== "matches") return test.op === null || test.op === "!=";
  return value.passes.some(({ op, value: operand }) => op === test.op && operand === test.value);
}

function clausesIn(graph: Graph): Clause[] {
  return allNodes(graph)
    .flatMap(({ edges, child }) => [
      ...edges.map(({ condition }) => condition),
      child?.stopWhen ?? null,
    ])
    .flatMap(clausesOf);
}

export function searchesOf(graph: Graph): Test[] {
  return clausesIn(graph)
    .filter(({ op }) => op === "contains" || op === "matches")
    .map(({ op, value }) => ({ op, value }));
}

/** The paths into a node's output that conditions name, such as `verdict` of `output.review.verdict`. */
export function fieldsOf(graph: Graph, { id, schema }: Node): string[] {
  if (schema === null) return [];
  const prefix = `output.${id}.`;
  return clausesIn(graph)
    .map(({ key }) => key.replace(/^context\./, ""))
    .filter((key) => key.startsWith(prefix))
    .map((key) => key.slice(prefix.length));
}

export function valueText(value: Value | undefined): string {
  return value && "blob" in value ? value.preview : asText(value?.json);
}

/** The values that an agent is told of, a line each. */
export function listed(values: Values): string[] {
  return Object.entries(values)
    .filter(([key, value]) => !UNLISTED.test(key) && valueText(value) !== "")
    .map(([key, value]) => `- ${clip(key, 100)}: ${clip(valueText(value), 1000)}`)
    .sort();
}
