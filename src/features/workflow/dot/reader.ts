import { parseDuration } from "../../../kernel/duration.ts";
import { type Condition, parseCondition } from "../../../steps/condition.ts";
import type { Report } from "./diagnostics.ts";
import type { Attribute, Attributes } from "./source.ts";

/** Other engines' names for an attribute, tried in order after its own. */
const ALIASES: ReadonlyMap<string, readonly string[]> = new Map(
  Object.entries({
    type: ["handler", "node_type"],
    prompt: ["llm_prompt"],
    script: ["tool_command"],
    model: ["llm_model"],
    provider: ["llm_provider"],
    default_model: ["model", "llm_model"],
    default_provider: ["provider", "llm_provider"],
    default_max_retries: ["default_max_retry"],
    default_fidelity: ["context_fidelity_default"],
    default_thread: ["context_thread_default"],
    "human.default_choice": ["default_choice"],
    question_type: ["mode"],
    "acp.command": ["acp_command"],
    "stack.child_workflow": ["stack.child_dotfile", "graph_ref"],
  }),
);

/** The longest that a process can be timed. */
const MAX_DURATION_MS = 24 * 864e5;

/** The name under which an attribute was written, if it was. */
export function writtenAs(attributes: Attributes, name: string): string | undefined {
  return [name, ...(ALIASES.get(name) ?? [])].find((key) => attributes.has(key));
}

/** A folder with no `.` or `..` in it, and empty for the top. Null if it leads out of the top. */
export function folderInside(path: string): string | null {
  const names: string[] = [];
  for (const name of path.trim().split(/[/\\]/)) {
    if (name === ".." && names.pop() === undefined) return null;
    if (!["", ".", ".."].includes(name)) names.push(name);
  }
  return /^\s*([/\\~]|\w:)/.test(path) ? null : names.join("/");
}

/** Reads attributes as their types, whether or not they were quoted. A bad one is reported. */
export class Reader {
  readonly #attributes: Attributes;
  readonly #report: Report;
  readonly #read = new Set<string>();

  constructor(attributes: Attributes, report: Report) {
    this.#attributes = attributes;
    this.#report = report;
  }

  /** Those that nothing has asked for. */
  get unread(): [string, Attribute][] {
    return [...this.#attributes].filter(([key]) => !this.#read.has(key));
  }

  attribute(name: string): Attribute | undefined {
    const key = writtenAs(this.#attributes, name);
    if (key !== undefined) this.#read.add(key);
    return key === undefined ? undefined : this.#attributes.get(key);
  }

  text(name: string): string | null {
    const value = this.attribute(name)?.value;
    return value?.trim() ? value : null;
  }

  integer(name: string): number | null {
    return this.#typed(name, "a whole number", (text) =>
      /^-?\d{1,15}$/.test(text) ? Number(text) : null,
    );
  }

  /** Zero and below mean that there is no such bound. */
  bound(name: string): number | null {
    const value = this.integer(name);
    return value !== null && value > 0 ? value : null;
  }

  flag(name: string): boolean {
    return this.choice(name, ["true", "false"]) === "true";
  }

  duration(name: string): number | null {
    return this.#typed(name, "a time such as 90s, 15m or 2h, of at most 24d", (text) => {
      const ms = parseDuration(text);
      return ms !== null && ms <= MAX_DURATION_MS ? ms : null;
    });
  }

  choice<Word extends string>(name: string, words: readonly Word[]): Word | null {
    const find = (text: string): Word | null =>
      words.find((word) => word === text.toLowerCase()) ?? null;
    return this.#typed(name, `one of ${words.join(", ")}`, find);
  }

  condition(name: string): Condition | null {
    const attribute = this.attribute(name);
    if (!attribute?.value.trim()) return null;
    const condition = parseCondition(attribute.value);
    if (typeof condition !== "string") return condition;
    const fix =
      "Write clauses such as `outcome=failed && context.count < 3`, and quote a value that has marks in it.";
    this.#report.error(
      "condition_syntax",
      attribute.at,
      `The condition is not valid: ${condition}.`,
      fix,
    );
    return null;
  }

  #typed<T>(name: string, what: string, parse: (text: string) => T | null): T | null {
    const attribute = this.attribute(name);
    if (!attribute?.value.trim()) return null;
    const value = parse(attribute.value.trim());
    if (value === null) {
      this.#report.error(
        "attribute_value",
        attribute.at,
        `${name} cannot be ${JSON.stringify(attribute.value.slice(0, 60))}.`,
        `Make it ${what}.`,
      );
    }
    return value;
  }
}
