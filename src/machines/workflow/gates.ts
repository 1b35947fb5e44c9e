import type { Edge, Node } from "../../dot/graph.ts";
import type { Answer, Question } from "../../kernel/waits.ts";
import { NOTHING_SAID, succeeded } from "./result.ts";
import { accelerator, sameLabel } from "./routing.ts";
import type { Cursor, Result } from "./state.ts";
import { plain } from "./values.ts";

interface Option {
  readonly id: string;
  readonly label: string;
  readonly edge: Edge;
}

/** An option's id is its key, else its first letter. One that would clash gets a number. */
function optionsOf({ edges }: Node): Option[] {
  const options: Option[] = [];
  for (const edge of edges.filter(({ freeform }) => !freeform)) {
    const { key, text } = accelerator(edge.label ?? edge.to);
    const wanted = (key ?? /[\p{L}\p{N}]/u.exec(text)?.[0] ?? "").toLowerCase();
    let id = wanted;
    for (let n = 2; id === "" || options.some((it) => it.id === id); n++) id = `${wanted}${n}`;
    options.push({ id, label: text, edge });
  }
  return options;
}

export function gateQuestion(node: Node, { memory }: Cursor): Question {
  const latest = Object.values(memory.latest).find(({ serial }) => serial === memory.serial);
  const shown = latest?.reply ?? latest?.results ?? latest?.output;
  return {
    step: node.id,
    reason: { code: "human_gate", message: node.label },
    details: shown ? [`${latest?.name}: ${shown}`] : [],
    options: optionsOf(node).map(({ id, label }) => ({ id, label })),
    text: node.edges.some(({ freeform }) => freeform) ? "your own words" : null,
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
    options.find(({ edge }) => edge.to === choice) ??
    options.find(({ id, label }) => id === choice.toLowerCase() || sameLabel(label, choice));
  if (found) return { option: found.id, text: null };
  return node.edges.some(({ freeform, to }) => freeform && to === choice)
    ? { option: null, text: "" }
    : null;
}

export function gateResult(node: Node, { option, text }: Answer): Result {
  const chosen = optionsOf(node).find(({ id }) => id === option);
  const edge = chosen?.edge ?? node.edges.find(({ freeform }) => freeform);
  const label = edge?.label ?? chosen?.label ?? null;
  const answer = [chosen?.label, text].filter(Boolean).join(": ");
  const updates = plain({
    "human.gate.selected": chosen?.id.toUpperCase() ?? "freeform",
    "human.gate.label": label,
    "human.gate.text": text,
    [`human.gate.${node.id}.question`]: node.label,
    [`human.gate.${node.id}.answer`]: text ?? chosen?.id.toUpperCase(),
    [`human.gate.${node.id}.label`]: label,
  });
  return succeeded({
    ...NOTHING_SAID,
    label,
    suggested: edge ? [edge.to] : [],
    updates,
    excerpt: answer,
  });
}
