import { ticked } from "../../../kernel/text.ts";
import { type Breakage, becomes, operatorOf } from "./faults.ts";
import type { Node } from "./node.ts";
import { regexSplices } from "./regexes.ts";
import { replace, spliced } from "./splice.ts";

// Faults in one part of an expression. A test that holds a line's result may hold only some of what goes into it.

/** Each gives a value of the kind that it is called on, so the code still runs without it. */
const STEP =
  /^(trim\w*|[lr]?strip|to_?(lower|upper)_?case|lower|upper|casefold|replace(All)?|normalize|filter|sort|toSorted|reverse|toReversed|rev|slice|pad(Start|End)|abs)$/i;

/** Each leaves many a value as it is, so a test has to choose one that it alters. */
const ADJUSTS =
  /^(([Mm]ath\.)?(floor|ceil|round|trunc|abs)|encodeURI(Component)?|(html\.|re\.)?escape(Html)?|(shlex\.)?quote)$/;

const PICKS = /^(Math\.)?(min|max)$/;

const REARRANGES = /^(sorted|reversed)$/;

const GO_STEP = /^strings\.(Trim|To(Lower|Upper)|Replace)/;

const SQL =
  /^\w?["'`]+\s*(select\s.+\sfrom|insert\s+into|update\s+\S+\s+set|delete\s+from|(create|alter|drop)\s+(table|index))\s/is;

/** These have faults of their own, or cannot be told from nothing. */
const IS_PLAIN =
  /^(null|undefined|none|nil|true|false|number|integer|float|string|object|dictionary|arrow_function|function_expression|\w+_literal)$/;

/** `nothing` is the language's value for none. */
export function detailsAt(node: Node, nothing: string): Breakage[] {
  const found = partsOf(node, nothing);
  const isMessage = found.length > 0 && node.closest(({ type }) => /^(throw|raise)_/.test(type));
  return isMessage ? [] : found;
}

function partsOf(node: Node, nothing: string): Breakage[] {
  const { type, text, parts } = node;
  const emptied = (it: Node | undefined): Breakage[] =>
    it && !IS_PLAIN.test(it.type) ? [becomes(it, nothing)] : [];
  switch (type) {
    case "ternary_expression":
    case "conditional_expression": {
      const arms = type === "ternary_expression" ? [parts[1], parts[2]] : [parts[0], parts[2]];
      return arms.flatMap((it) =>
        it && !/^(null|undefined|none|false)$/.test(it.type) ? becomes(it, nothing) : [],
      );
    }
    case "binary_expression":
    case "boolean_operator": {
      const [left, operator] = [node.child("left"), operatorOf(node)];
      if (!left || !operator || !/^(\|\||&&|or|and)$/.test(operator.text)) return [];
      return [without(operator, node, left)];
    }
    case "pair":
    case "keyword_argument":
    case "field_initializer":
      return emptied(node.child("value"));
    case "shorthand_property_identifier":
    case "shorthand_field_initializer":
      return [becomes(node, `${text}: ${nothing}`)];
    case "keyed_element": {
      const comma = node.parent?.children.find((it) => it.start >= node.end && it.text === ",");
      const next = comma && node.parent?.children.find((it) => it.start >= comma.end);
      if (IS_PLAIN.test(parts[1]?.parts[0]?.type ?? "")) return [];
      return [removed(node, text, node.start, next?.start ?? node.end)];
    }
    case "template_substitution":
    case "interpolation":
      return [removed(node, text, node.start, node.end)];
    case "if_clause":
      return parts.slice(0, 1).map((it) => becomes(it, "True"));
    case "object":
    case "dictionary": {
      const [a, b] = parts.filter((it) => /^(spread_element|dictionary_splat)$/.test(it.type));
      if (!a || !b) return [];
      const between = text.slice(a.end - node.start, b.start - node.start);
      const splice = { start: a.start, end: b.end, text: b.text + between + a.text };
      const words = `${ticked(a.text)} and ${ticked(b.text)} can change places`;
      return [{ node: b, splice, words }];
    }
    case "call":
    case "call_expression":
      return [...withoutStep(node), ...withoutCall(node, nothing)];
    case "assignment_pattern":
    case "object_assignment_pattern":
    case "required_parameter": {
      const [equals, kept] = [node.children.at(-2), node.children.at(-3)];
      const isDefault =
        equals?.text === "=" && !/^(false|null|undefined|\{\})$/.test(parts.at(-1)?.text ?? "");
      return isDefault && kept ? [without(equals, node, kept)] : [];
    }
    case "member_expression": {
      const [object, property] = [node.child("object"), node.child("property")];
      // After an earlier `?.`, a type checker asks for this one whether or not it is needed.
      if (!node.child("optional_chain") || !object || object.text.includes("?.")) return [];
      return [becomes(node, `${object.text}.${property?.text}`)];
    }
    case "await_expression": {
      const isStatement = node.parent?.type === "expression_statement" && text.startsWith("await");
      return isStatement ? [removed(node, "await", node.start, node.start + "await".length)] : [];
    }
    case "tuple": {
      const handler = node.parent?.type === "as_pattern" ? node.parent.parent : node.parent;
      if (handler?.type !== "except_clause" || parts.length < 2) return [];
      const others = (it: Node): string[] =>
        parts.flatMap((part) => (part === it ? [] : part.text));
      return parts.map((it) => becomes(node, `(${others(it).join(", ")})`));
    }
    default:
      if (/string(_literal)?$/.test(type) && SQL.test(text)) return [becomes(node, '"x"')];
      return regexSplices(node).map((splice) => {
        const inside = {
          ...splice,
          start: splice.start - node.start,
          end: splice.end - node.start,
        };
        return becomes(node, spliced(text, [inside]));
      });
  }
}

function removed(node: Node, shown: string, start: number, end: number): Breakage {
  return { node, splice: { start, end, text: "" }, words: `${ticked(shown)} can be removed` };
}

/** Takes away all of `whole` that follows `kept`. The fault belongs to the line of `node`. */
function without(node: Node, whole: Node, kept: Node): Breakage {
  return removed(node, whole.text.slice(kept.end - whole.start).trim(), kept.end, whole.end);
}

function withoutStep(call: Node): Breakage[] {
  const callee = call.child("function");
  const [first] = call.child("arguments")?.parts ?? [];
  if (!callee || call.parent?.type === "expression_statement") return [];
  if (first && GO_STEP.test(callee.text)) {
    // The call stays, or its package would be imported for nothing.
    const splice = replace(call, `(${first.text} + ${call.text}[:0])`);
    return [{ ...becomes(call, first.text), splice }];
  }
  const [subject, name] = callee.parts.length > 1 ? [callee.parts[0], callee.parts.at(-1)] : [];
  const onlyCopies = name?.text === "slice" && !first;
  const limits =
    callee.type === "field_expression" && first && /^(min|max|clamp)$/.test(name?.text ?? "");
  const isStep =
    subject &&
    name &&
    (limits || STEP.test(name.text)) &&
    !onlyCopies &&
    !ADJUSTS.test(callee.text);
  return isStep ? [without(name, call, subject)] : [];
}

/** A call gives way to what it is given, or else loses its last argument. */
function withoutCall(call: Node, nothing: string): Breakage[] {
  const callee = call.child("function")?.text ?? "";
  const given = call.child("arguments")?.parts ?? [];
  const [first, last] = [given[0], given.at(-1)];
  if (!first || !last || given.some(({ type }) => /spread|splat|for_in/.test(type))) return [];
  const only = ({ text }: Node): Breakage => becomes(call, `(${text})`, text);
  if (ADJUSTS.test(callee)) return [only(first)];
  if (REARRANGES.test(callee)) return [becomes(call, `list(${first.text})`)];
  if (last.type === "keyword_argument" || first === last) return [];
  if (PICKS.test(callee)) return given.map(only);
  // A compiler would refuse it in Go and Rust.
  const mayLack =
    /^(undefined|None)$/.test(nothing) &&
    /^(identifier|member_expression|attribute)$/.test(last.type);
  return mayLack ? [becomes(last, nothing)] : [];
}
