import { ticked } from "../../../kernel/text.ts";
import type { Node } from "./node.ts";
import { replace, type Splice } from "./splice.ts";

// The ways of breaking code that all the languages share.

/** One way to break one node. */
export interface Breakage {
  readonly node: Node;
  readonly splice: Splice;
  /** Such as "`>=` can become `>`". Its code is whole, because half of a secret could not be redacted. */
  readonly words: string;
  /** It changes only a written value, which is worth trying where a line has nothing else. */
  readonly isLiteral?: boolean;
}

/** How a language's code is broken on purpose. */
export interface FaultRules {
  /** Finds what nobody would test, with all under it: logging, types, imports and tests. */
  leftOut(root: Node): (node: Node) => boolean;
  at(node: Node): Breakage[];
  isFunction(node: Node): boolean;
  /** It gives a name to a function, a type or a constant, and does nothing until that is used. */
  isDefinition(node: Node): boolean;
  /** Whether other files may use a definition of this name. */
  isPublic(definition: Node, name: string): boolean;
  /** The value that stands for none. */
  readonly nothing: string;
  /** Code as a comment. */
  commented(code: string): string;
  /** Keeps a type checker that builds the tests from refusing a file that was broken or probed. */
  unchecked?(text: string): string;
}

const OPPOSITES: Readonly<Record<string, string>> = {
  ...{ "<": "<=", "<=": "<", ">": ">=", ">=": ">" },
  ...{ "==": "!=", "!=": "==", "===": "!==", "!==": "===" },
  ...{ "&&": "||", "||": "&&", and: "or", or: "and" },
  ...{ "+": "-", "-": "+", "*": "/", "/": "*" },
};

const COMPARES = /^([<>]=?|[=!]==?|&&|\|\||and|or|in|not in|is|is not|instanceof)$/;

const LOGGER = /(^|[._])(log(ger|ging)?|slog|klog|glog|tracer?|warnings|metrics|debug)(\(\))?$/i;

const LOG_LEVEL =
  /^(log|trace|debug|verbose|info|notice|warn(ing)?|error|exception|critical|print)(f|ln|w|context)?$/i;

const HOLDS_STATEMENTS =
  /^(expression_statement|(statement_)?block|statement_list|(else|elif)_clause|if_(statement|expression))$/;

/** In these, as in `y = log(x)`, what a call gives is used, so it does more than log. */
const USES_VALUE =
  /^(return_\w+|argument(s|_list)|keyword_argument|\w*assignment\w*|variable_declarator|let_declaration|expression_list|\w+_operator|pair|array|list\w*|tuple)$/;

/** A test of it could only say the number again. */
export const STATES_VERSION =
  /^(export )?(const )?(__version__|VERSION|version)(: \w+)? = ["']\d+\.\d[\w.+-]*["'];?$/;

/** Whether a call of this, such as `this.logger.info`, only logs. */
export function logs(callee: string): boolean {
  const at = callee.lastIndexOf(".");
  if (at < 0) return /^(debug|log)$/.test(callee);
  return (
    LOGGER.test(callee.slice(0, at).replace(/\?$/, "")) && LOG_LEVEL.test(callee.slice(at + 1))
  );
}

/** Whether a node is a call that `isLog` accepts, or a statement or a branch that holds nothing else. */
export function onlyLogs(node: Node, isLog: (node: Node) => boolean): boolean {
  const holdsOnlyLogs = (it: Node): boolean => {
    if (!HOLDS_STATEMENTS.test(it.type)) return isLog(it) && ![...it.walk()].some(hasEffect);
    const bodies = it.parts.filter(({ field }) => field !== "condition");
    return bodies.length > 0 && bodies.every(holdsOnlyLogs);
  };
  // A block's braces belong to what is around it.
  return !node.type.endsWith("block") && holdsOnlyLogs(node) && !isUsed(node);
}

/** What is logged may do more than give a value, as in `log(queue.pop())`. */
function hasEffect(node: Node): boolean {
  if (/^((update|await|(augmented_)?assignment|named)_expression|await)$/.test(node.type))
    return true;
  return (
    node.field === "function" && /\.(pop|shift|push|splice|next|remove|delete)$/i.test(node.text)
  );
}

function isUsed({ parent }: Node): boolean {
  if (parent?.type === "binary_expression")
    return !/^(&&|\|\|)$/.test(operatorOf(parent)?.text ?? "");
  return USES_VALUE.test(parent?.type ?? "");
}

/** Whether it is a part of a type with no value in it, such as a field's name as against its tag. */
export function isOnlyType(
  node: Node,
  isType: (node: Node) => boolean,
  isValue: (node: Node) => boolean,
): boolean {
  if (!isType(node) && (!node.closest(isType) || node.closest(isValue))) return false;
  return ![...node.walk()].some(isValue);
}

export function bare(node: Node): Node {
  const [inner] = node.parts;
  return node.type === "parenthesized_expression" && inner ? bare(inner) : node;
}

export const operatorOf = (node: Node): Node | undefined =>
  node.child("operator") ?? node.child("operators");

export function isComparison(node: Node): boolean {
  return COMPARES.test(operatorOf(bare(node))?.text ?? "");
}

/** `shown` is for where `text` has more in it than a reader needs, to keep a compiler content. */
export function becomes(node: Node, text: string, shown = text): Breakage {
  return {
    node,
    splice: replace(node, text),
    words: `${ticked(node.text)} can become ${ticked(shown)}`,
  };
}

export function negated(condition: Node, not: string): Breakage {
  const node = bare(condition);
  const words = `${ticked(node.text)} can be negated`;
  return { node, splice: replace(node, ` ${not}(${node.text})`), words };
}

export function dropped(node: Node, nothing: string): Breakage {
  const words = `${ticked(node.text.replace(/;$/, ""))} can be removed`;
  return { node, splice: replace(node, nothing), words };
}

/** What a fault throws where a result is of no kind that it can alter. That run shows nothing. */
export const NO_OTHER_VALUE = "DroverHasNoOtherValue";

/** The same as code. It is in two pieces, because runners print the source around any failure. */
export const SAYS_NO_OTHER_VALUE = `"${NO_OTHER_VALUE.replace("Has", '" + "Has')}"`;

/** A test that asks only whether there is a result, or of what type, does not notice this. */
export function anotherValue(result: Node, text: string): Breakage[] {
  // Another operator does as much.
  if (swappedOperator(bare(result)).length > 0) return [];
  return [{ ...becomes(result, text), words: `${ticked(result.text)} can be another value` }];
}

/** A test that takes any error passes even if this one's name is misspelt. */
export function anotherError(error: Node, text: string): Breakage {
  return { ...becomes(error, text), words: `${ticked(error.text)} can be another error` };
}

export function rethrown(handler: Node, splice: Splice): Breakage {
  return { node: handler, splice, words: "The error that is swallowed here can be thrown" };
}

/** For the languages that have C's comments. In Rust these nest. */
export const inBlockComment = (code: string): string =>
  `/* ${code.replace(/\*(?=\/)|\/(?=\*)/g, "$& ")} */`;

/** For a node of two operands. */
export function swappedOperator(node: Node): Breakage[] {
  const operator = operatorOf(node);
  const other = OPPOSITES[operator?.text ?? ""];
  if (!operator || !other) return [];
  const isWholeCondition = [node, node.parent].some((it) => it?.field === "condition");
  // That would be the same as negating it.
  if (/^[=!]=/.test(other) && isWholeCondition) return [];
  if (/^[-+*/]/.test(other) && joinsText(node)) return [];
  if (/^[<>]/.test(other) && picksAnOperand(node)) return [];
  const isAmbiguous = node.parent?.parts.some((it) => it !== node && operatorOf(it));
  const where = isAmbiguous || operatorOf(node.parent ?? node) ? `in ${ticked(node.text)}, ` : "";
  const swap = becomes(operator, other);
  return [{ ...swap, words: where + swap.words }];
}

function joinsText(node: Node): boolean {
  const operands = new Set([node]);
  for (const it of operands) {
    if (/string|^list$/.test(it.type)) return true;
    if (operatorOf(it)) for (const child of it.children) operands.add(child);
  }
  return false;
}

/** In `if (a > max) max = a`, it makes no difference which way equal values go. */
function picksAnOperand(comparison: Node): boolean {
  const [a = "", b = ""] = comparison.parts.map(({ text }) => text.replace(/\s/g, ""));
  const choice = comparison.closest((it) => it.type !== "parenthesized_expression");
  const outcomes = (choice?.parts ?? [])
    .filter((it) => bare(it) !== comparison)
    .map(({ text }) => text.replace(/\b(return|else)\b|[\s{};]/g, ""));
  const picks = [a, b, `${a}=${b}`, `${b}=${a}`];
  const isZero = [a, b].includes("0") && outcomes.length === 1;
  return outcomes.length > 0 && !isZero && outcomes.every((it) => picks.includes(it));
}

const FLIPPED: Readonly<Record<string, string>> = {
  true: "false",
  false: "true",
  True: "False",
  False: "True",
};

/** Another value for a number, a truth value or a word in quotes. A sentence is left alone. */
export function otherValue(node: Node): Breakage[] {
  const { text } = node;
  const [, quote, word] = /^(["'])([\w./:-]*)\1$/.exec(text) ?? [];
  const number = /^(0|[1-9][\d_]{0,12})(\.\d+)?$/.exec(text);
  const other = number
    ? `${Number(number[1]?.replaceAll("_", "")) + 1}${number[2] ?? ""}`
    : quote
      ? `${quote}${word === "x" ? "y" : "x"}${quote}`
      : Object.hasOwn(FLIPPED, text) && FLIPPED[text];
  return other ? [becomes(node, other)] : [];
}

export function changedLiteral(node: Node): Breakage[] {
  return node.field === "key" ? [] : otherValue(node).map((it) => ({ ...it, isLiteral: true }));
}
