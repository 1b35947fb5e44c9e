import { relative } from "node:path";
import type { Remedy } from "../../kernel/remedy.ts";
import { count } from "../../kernel/text.ts";
import { EXIT, type Invocation } from "../invocation.ts";
import { reasonLines } from "./reason.ts";
import { type Style, safe } from "./style.ts";
import { mark } from "./words.ts";

const EXCERPT_COLUMNS = 70;

interface Diagnostic {
  readonly file: string;
  readonly line: number;
  readonly column: number;
  readonly severity: string;
  readonly rule: string;
  readonly message: string;
  readonly fix: string;
  readonly remedies?: readonly Remedy[];
  readonly excerpt: string;
}

export interface Validated {
  readonly path: string;
  readonly ok: boolean;
  readonly diagnostics: readonly Diagnostic[];
}

export function printValidation(invocation: Invocation, files: readonly Validated[]): number {
  invocation.print({ files }, (style) =>
    files.flatMap(({ path, ok, diagnostics }) => {
      const errors = diagnostics.filter(({ severity }) => severity === "error").length;
      const tally = [
        errors > 0 && count(errors, "error"),
        diagnostics.length > errors && count(diagnostics.length - errors, "warning"),
      ];
      const verdict = `${mark(style, ok ? "succeeded" : "failed")} ${safe(path)}  ${style.dim(tally.filter(Boolean).join(", "))}`;
      return [...diagnostics.flatMap((it) => diagnosticLines(style, it)), verdict.trimEnd()];
    }),
  );
  return files.every(({ ok }) => ok) ? EXIT.succeeded : EXIT.usage;
}

function diagnosticLines(style: Style, found: Diagnostic): string[] {
  const { file, line, column, severity, rule, message, fix, remedies, excerpt } = found;
  const paint = severity === "error" ? style.red : style.yellow;
  const from = Math.max(0, column - EXCERPT_COLUMNS + 20);
  const shown = safe(excerpt.replaceAll("\t", " ").slice(from, from + EXCERPT_COLUMNS));
  return [
    `${safe(relative(process.cwd(), file))}:${line}:${column}  ${paint(severity)}  ${style.dim(rule)}`,
    ...style.hanging("  ", message),
    ...(shown
      ? [
          `  ${style.dim("|")} ${shown}`,
          `  ${style.dim("|")} ${" ".repeat(column - 1 - from)}${paint("^")}`,
        ]
      : []),
    ...reasonLines(style, "  ", { message: fix, remedies }, style.cyan),
    "",
  ];
}
