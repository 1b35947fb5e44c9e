import { type Remedy, remedy } from "../../../kernel/remedy.ts";
import { MAX_DEPTH } from "../../../steps/condition.ts";
export interface Position {
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

export interface Diagnostic extends Position {
  readonly rule: string;
  readonly severity: "error" | "warning";
  readonly message: string;
  /** What to do about it. */
  readonly fix: string;
  readonly remedies?: readonly Remedy[];
}

export const LIMITS = {
  bytes: 5 * 1024 * 1024,
  nodes: 10_000,
  edges: 100_000,
  depth: MAX_DEPTH,
} as const;

export const WAIVE = remedy("When you run it, go without what cannot be honoured", "repeat_with", {
  ignoreUnsupported: true,
});

/** The fix and the remedy for an input that has no value. */
export const giveInput = (key: string): [string, Remedy] => [
  "Give it as an input, or set it in workflow.toml.",
  remedy("Give it a value", "repeat_with", { input: `${key}=VALUE` }),
];

/** Collects every problem of a workflow, so that they can be reported at once. */
export class Report {
  readonly #found = new Map<string, Diagnostic>();

  get diagnostics(): Diagnostic[] {
    return [...this.#found.values()].sort((a, b) => a.line - b.line || a.column - b.column);
  }

  get failed(): boolean {
    return [...this.#found.values()].some(({ severity }) => severity === "error");
  }

  error(rule: string, at: Position, message: string, fix: string): void {
    this.#add({ rule, severity: "error", ...at, message, fix });
  }

  warn(rule: string, at: Position, message: string, fix: string, ...remedies: Remedy[]): void {
    this.#add({
      rule,
      severity: "warning",
      ...at,
      message,
      fix,
      ...(remedies.length > 0 && { remedies }),
    });
  }

  /** A setting that a real run goes on without only if the user says so. */
  unsupported(at: Position, what: string): void {
    this.warn(
      "unsupported_setting",
      at,
      `Drover cannot honour ${what}.`,
      "Remove it, or let the run go without it.",
      WAIVE,
    );
  }

  /** A default that many nodes take is still one place in the file. */
  #add(found: Diagnostic): void {
    const key = [found.rule, found.file, found.line, found.column].join("\0");
    if (!this.#found.has(key)) this.#found.set(key, found);
  }
}
