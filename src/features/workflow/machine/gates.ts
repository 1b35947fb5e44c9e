import { type Refusal, refuse } from "../../../kernel/machine.ts";
import { isRecord } from "../../../kernel/record.ts";
import { clip } from "../../../kernel/text.ts";
import type { Answer, Question } from "../../../kernel/waits.ts";
import type { Edge, Node } from "../dot/graph.ts";
import { failed, NOTHING_SAID, succeeded } from "./result.ts";
import { accelerator, sameLabel } from "./routing.ts";
import type { Cursor, Result } from "./state.ts";
import { plain } from "./values.ts";

/** An http or https address with no login in it. */
const LINK = /^https?:\/\/[^\s/@\\]+(\/\S{0,2000})?$/;

interface Option {
  readonly id: string;
  readonly label: string;
  /** Undefined for a "no" that has nowhere to go, which fails the gate. */
  readonly edge: Edge | undefined;
}

/** An option's id is its key, else its first letter. One that would clash gets a number. */
function optionsOf(node: Node): Option[] {
  const edges = node.edges.filter((edge) => edge !== wordsEdge(node));
  const [only, second] = edges;
  const isYesNo = node.gate?.type === "yes_no" || node.gate?.type === "confirmation";
  if (isYesNo && only && !second && !/^no\b/i.test(accelerator(only.label ?? "").text)) {
    return [
      { id: "y", label: "Yes", edge: only },
      { id: "n", label: "No", edge: wordsEdge(node) },
    ];
  }
  const options: Option[] = [];
  for (const edge of edges) {
    const { key, text } = accelerator(edge.label ?? edge.to);
    const wanted = (key ?? /[\p{L}\p{N}]/u.exec(text)?.[0] ?? "").toLowerCase();
    let id = wanted;
    for (let n = 2; id === "" || options.some((it) => it.id === id); n++) id = `${wanted}${n}`;
    options.push({ id, label: text, edge });
  }
  return options;
}

/** The edge that takes typed words, if one does. */
function wordsEdge({ edges, gate }: Node): Edge | undefined {
  const unmarked =
    gate?.type === "freeform" ? edges.find(({ condition }) => !condition) : undefined;
  return edges.find(({ freeform }) => freeform) ?? unmarked;
}

/** The options that an answer picks. A `multi_select` takes several, as words. */
function picked(node: Node, { option, text }: Answer): Option[] {
  const options = optionsOf(node);
  if (option !== null || node.gate?.type !== "multi_select")
    return options.filter(({ id }) => id === option);
  const find = (word: string): Option | undefined =>
    options.find(({ id, label }) => id === word.trim().toLowerCase() || sameLabel(label, word));
  const parts = (text ?? "").split(",").filter((part) => part.trim());
  const found = parts.flatMap((part) => find(part) ?? part.trim().split(/\s+/).map(find));
  return found.every((it) => it !== undefined) ? [...new Set(found)] : [];
}

export function misfit(node: Node, answer: Answer): Refusal | null {
  if (picked(node, answer).length > 0 || wordsEdge(node)) return null;
  const ids = optionsOf(node).map(({ id }) => id);
  return refuse(
    "bad_answer",
    `That does not answer the question. Answer with one or more of: ${ids.join(", ")}.`,
  );
}

/** The link that a gate with `review_target` asks about, or null if the context holds none. */
export function reviewTarget({ context }: Cursor): string | null {
  const value = context.review_target;
  const { label, url } = value && "json" in value && isRecord(value.json) ? value.json : {};
  const fits = typeof label === "string" && typeof url === "string" && LINK.test(url);
  return fits ? `${clip(label, 200)}: ${url}` : null;
}

export function gateQuestion(node: Node, cursor: Cursor): Question {
  const { memory } = cursor;
  const latest = Object.values(memory.latest).find(({ serial }) => serial === memory.serial);
  const shown = latest?.reply ?? latest?.results ?? latest?.output;
  const link = node.gate?.reviews && reviewTarget(cursor);
  const options = optionsOf(node).map(({ id, label }) => ({ id, label }));
  const example = options.slice(0, 2).map(({ id }) => id);
  const ways = [
    node.gate?.type === "multi_select" && `several keys, such as ${example.join(",")}`,
    wordsEdge(node) && "your own words",
  ];
  return {
    step: node.id,
    reason: { code: "human_gate", message: node.label },
    details: [...(link ? [link] : []), ...(shown ? [`${latest?.name}: ${shown}`] : [])],
    options,
    text: ways.filter(Boolean).join(", or ") || null,
  };
}

/** What a gate takes when nobody is asked: yes if it can, and else its first option. */
export function approval(node: Node): Answer {
  const options = optionsOf(node);
  const option = (options.find(({ label }) => /^yes\b/i.test(label)) ?? options[0])?.id ?? null;
  return { option, text: option ? null : "auto-approved" };
}

export function defaultAnswer(node: Node): Answer | null {
  const choice = node.gate?.defaultChoice;
  if (!choice) return null;
  const options = optionsOf(node);
  const found =
    options.find(({ edge }) => edge?.to === choice) ??
    options.find(({ id, label }) => id === choice.toLowerCase() || sameLabel(label, choice));
  if (found) return { option: found.id, text: null };
  return wordsEdge(node)?.to === choice ? { option: null, text: "" } : null;
}

/** Of several options the first is followed, and all are recorded. */
export function gateResult(node: Node, answer: Answer): Result {
  const chosen = picked(node, answer);
  const edge = chosen[0] ? chosen[0].edge : wordsEdge(node);
  const text = chosen[0] && answer.option === null ? null : answer.text;
  const keys = chosen.map(({ id }) => id.toUpperCase()).join(",");
  const labels = chosen.map((it) => it.edge?.label ?? it.label).join(", ") || (edge?.label ?? null);
  const reading = {
    ...NOTHING_SAID,
    label: edge?.label ?? chosen[0]?.label ?? null,
    suggested: edge ? [edge.to] : [],
    excerpt: [chosen.map(({ label }) => label).join(", "), text].filter(Boolean).join(": "),
    updates: plain({
      "human.gate.selected": keys || "freeform",
      "human.gate.label": labels,
      "human.gate.text": text,
      [`human.gate.${node.id}.question`]: node.label,
      [`human.gate.${node.id}.answer`]: text ?? keys,
      [`human.gate.${node.id}.label`]: labels,
    }),
  };
  return edge
    ? succeeded(reading)
    : failed("the answer was no", false, { ...reading, label: null });
}
