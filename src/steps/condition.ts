import { RE2JS } from "re2js";

export const MAX_DEPTH = 64;

import { errorMessage } from "../kernel/errors.ts";

const OPERATORS = ["!=", "<=", ">=", "=", "<", ">", "contains", "matches"] as const;

export interface Clause {
  readonly key: string;
  /** Null for a bare key. */
  readonly op: (typeof OPERATORS)[number] | null;
  readonly value: string;
}

export type Condition =
  | Clause
  | { readonly not: Condition }
  | { readonly all: readonly Condition[] }
  | { readonly any: readonly Condition[] };

const TOKEN = /\s*(?:(&&|\|\||!=|<=|>=|==|[=<>!()])|"((?:[^"\\]|\\.)*)"|([^\s"=!<>&|()]+))/y;

interface Token {
  readonly mark?: string | undefined;
  readonly word?: string | undefined;
}

/** Returns what is wrong, if the text is no condition. */
export function parseCondition(text: string): Condition | string {
  const parsed = parseStrictly(text);
  return typeof parsed === "string" ? (parseLoosely(text) ?? parsed) : parsed;
}

/** Neither dialect has brackets, so in their files a `(` or a `!` can be part of a bare value. */
function parseLoosely(text: string): Condition | null {
  const any = text
    .split("||")
    .map((part) => part.split("&&").map((it) => /^([\w.-]+)\s*(!?=)([^=&|"]*)$/.exec(it.trim())));
  if (any.flat().includes(null)) return null;
  const clause = (found: RegExpExecArray | null): Clause => ({
    key: found?.[1] ?? "",
    op: found?.[2] === "=" ? "=" : "!=",
    value: found?.[3]?.trim() ?? "",
  });
  return { any: any.map((all) => ({ all: all.map(clause) })) };
}

function parseStrictly(text: string): Condition | string {
  try {
    const tokens = tokenize(text.trim());
    const condition = new ConditionParser(tokens).any(0);
    const [extra] = tokens;
    return extra ? `"${extra.mark ?? extra.word}" is out of place` : condition;
  } catch (error) {
    return errorMessage(error);
  }
}

function tokenize(text: string): Token[] {
  const tokens: Token[] = [];
  for (TOKEN.lastIndex = 0; TOKEN.lastIndex < text.length; ) {
    const rest = text.slice(TOKEN.lastIndex, TOKEN.lastIndex + 20).trim();
    const [, mark, quoted, word] = TOKEN.exec(text) ?? [];
    if (mark === undefined && quoted === undefined && word === undefined)
      throw new Error(`it cannot be read from ${rest}`);
    tokens.push({
      mark: mark === "==" ? "=" : mark,
      word: quoted?.replace(/\\(["\\])/g, "$1") ?? word,
    });
  }
  return tokens;
}

class ConditionParser {
  readonly #tokens: Token[];

  constructor(tokens: Token[]) {
    this.#tokens = tokens;
  }

  any(depth: number): Condition {
    if (depth > MAX_DEPTH) throw new Error(`it nests more than ${MAX_DEPTH} deep`);
    const any = this.#list("||", () => ({ all: this.#list("&&", () => this.#unary(depth)) }));
    return { any };
  }

  #list(separator: string, item: () => Condition): Condition[] {
    const items = [item()];
    while (this.#takes(separator)) items.push(item());
    return items;
  }

  #unary(depth: number): Condition {
    let negated = false;
    while (this.#takes("!")) negated = !negated;
    const inner = this.#takes("(") ? this.#group(depth) : this.#clause();
    return negated ? { not: inner } : inner;
  }

  #group(depth: number): Condition {
    const inner = this.any(depth + 1);
    if (!this.#takes(")")) throw new Error("a ( is never closed");
    return inner;
  }

  #clause(): Clause {
    const key = this.#tokens.shift()?.word;
    if (!key) throw new Error("a key is missing");
    const next = this.#tokens[0];
    const op = OPERATORS.find((it) => it === (next?.mark ?? next?.word)) ?? null;
    if (op === null) return { key, op, value: "" };
    this.#tokens.shift();
    // One dialect lets a value have spaces without quotes.
    const words: string[] = [];
    while (this.#tokens[0]?.word !== undefined) words.push(this.#tokens.shift()?.word ?? "");
    if (words.length === 0 && op !== "=" && op !== "!=") throw new Error(`${op} needs a value`);
    const value = words.join(" ").replace(/^'(.*)'$/, "$1");
    if (op === "matches") RE2JS.compile(value);
    return { key, op, value };
  }

  #takes(mark: string): boolean {
    return this.#tokens[0]?.mark === mark && this.#tokens.shift() !== undefined;
  }
}

export function evaluate(condition: Condition, holds: (clause: Clause) => boolean): boolean {
  if ("any" in condition) return condition.any.some((it) => evaluate(it, holds));
  if ("all" in condition) return condition.all.every((it) => evaluate(it, holds));
  return "not" in condition ? !evaluate(condition.not, holds) : holds(condition);
}

export function clausesOf(condition: Condition | null): Clause[] {
  if (condition === null) return [];
  if ("not" in condition) return clausesOf(condition.not);
  if ("key" in condition) return [condition];
  return ("any" in condition ? condition.any : condition.all).flatMap(clausesOf);
}

/** Missing and null are empty, and other JSON compares as its text. */
export function asText(value: unknown): string {
  if (value === undefined || value === null) return "";
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** A command's output ends in a newline that no author means to compare, so ends are trimmed. */
export function compare(found: unknown, { op, value }: Pick<Clause, "op" | "value">): boolean {
  const text = asText(found).trim();
  const [left, right] = [text, value].map((it) => (it === "" ? Number.NaN : Number(it))) as [
    number,
    number,
  ];
  switch (op) {
    case null:
      return !["", "false", "0"].includes(text);
    case "=":
      return text === value;
    case "!=":
      return text !== value;
    case "<":
      return left < right;
    case "<=":
      return left <= right;
    case ">":
      return left > right;
    case ">=":
      return left >= right;
    case "contains":
      return Array.isArray(found)
        ? found.some((item) => asText(item) === value)
        : text.includes(value);
    case "matches":
      return RE2JS.compile(value).matcher(text).find();
  }
}
