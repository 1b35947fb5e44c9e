import { SEPARATOR, type TestResult } from "./result.ts";

// The runners that print one line for each test.

type Status = TestResult["status"];

/** `go test -v`, or `-json`, which wraps the same lines. A package is named after its tests. */
export function readGo(printed: readonly string[]): TestResult[] | null {
  const statuses: Record<string, Status> = { PASS: "passed", FAIL: "failed", SKIP: "skipped" };
  const tests: TestResult[] = [];
  let pending: TestResult[] = [];
  let seen = false;
  for (const line of printed.map(unwrapped)) {
    const [, word = "", name] = /^\s*--- (PASS|FAIL|SKIP): (\S+) \(/.exec(line) ?? [];
    if (name) pending.push({ name, status: statuses[word] ?? "failed" });
    const [, ending, pkg] = /^(ok {2}|FAIL|\? {3})\t(\S+)/.exec(line) ?? [];
    if (!pkg) continue;
    seen = true;
    tests.push(...pending.map((test) => ({ ...test, name: pkg + SEPARATOR + test.name })));
    if (ending === "FAIL" && pending.every(({ status }) => status !== "failed")) {
      tests.push({ name: pkg, status: "failed", whole: true });
    }
    pending = [];
  }
  return seen ? tests : null;
}

function unwrapped(line: string): string {
  if (!line.startsWith('{"Time":')) return line;
  try {
    return String((JSON.parse(line) as { Output?: string }).Output ?? "");
  } catch {
    return "";
  }
}

export function readCargo(lines: readonly string[]): TestResult[] | null {
  if (!lines.some((line) => /^running \d+ tests?$/.test(line))) return null;
  const statuses: Record<string, Status> = { ok: "passed", FAILED: "failed", ignored: "skipped" };
  const named = lines.flatMap((line): TestResult | [] => {
    const [, name, word = ""] = /^test (.+) \.\.\. (ok|FAILED|ignored)\b/.exec(line) ?? [];
    // A documentation test is named for its line, which any edit above it moves.
    return name
      ? { name: name.replace(/ \(line \d+\)/, ""), status: statuses[word] ?? "failed" }
      : [];
  });
  if (named.length > 0) return named;
  // With `--quiet` it only counts, so one failure cannot be told from another.
  if (lines.some((line) => line.startsWith("test result: FAILED"))) return null;
  return unnamed(sumOf(lines, /^test result: ok\. (\d{1,6}) passed/), "passed");
}

/** `bun test`, which names each failure again at the end. */
export function readBun(lines: readonly string[]): TestResult[] | null {
  if (!lines.some((line) => /^Ran \d+ tests? across \d+ files?\./.test(line))) return null;
  const statuses: Record<string, Status> = { pass: "passed", fail: "failed" };
  const recap = lines.findIndex((line) => /^\d+ tests? (failed|skipped|todo):$/.test(line));
  return lines.slice(0, recap < 0 ? undefined : recap).flatMap((line): TestResult | [] => {
    const [, word = "", name] =
      /^\((pass|fail|skip|todo)\) (.*?)( \[[\d.]+m?s\])?$/.exec(line) ?? [];
    return name ? { name, status: statuses[word] ?? "skipped" } : [];
  });
}

export function readDeno(lines: readonly string[]): TestResult[] | null {
  if (!lines.some((line) => /^running \d+ tests? from /.test(line))) return null;
  const statuses: Record<string, Status> = { ok: "passed", FAILED: "failed" };
  return lines.flatMap((line): TestResult | [] => {
    const [, name, word = ""] = /^\s*(.+) \.\.\. (ok|FAILED|ignored) \(/.exec(line) ?? [];
    return name ? { name, status: statuses[word] ?? "skipped" } : [];
  });
}

/** Without `-v`, unittest names only its failures, so the rest are known by their number alone. */
export function readUnittest(lines: readonly string[]): TestResult[] | null {
  const sum = (pattern: RegExp): number => sumOf(lines, pattern);
  const ran = /^Ran (\d{1,6}) tests? in /;
  if (!lines.some((line) => ran.test(line))) return null;
  const failed = new Set(
    lines.flatMap((line) => /^(?:FAIL|ERROR): (\w+ \([\w.]+\))/.exec(line)?.[1] ?? []),
  );
  const skipped =
    sum(/^(?:OK|FAILED) \(.*skipped=(\d{1,6})/) +
    sum(/^(?:OK|FAILED) \(.*\bexpected failures=(\d{1,6})/);
  return [
    ...[...failed].map((name) => ({ name, status: "failed" as const, whole: true })),
    ...unnamed(skipped, "skipped"),
    ...unnamed(sum(ran) - failed.size - skipped, "passed"),
  ];
}

export const UNNAMED = "(a test that its runner does not name)";

function unnamed(length: number, status: Status): TestResult[] {
  return Array.from({ length: Math.max(0, length) }, () => ({ name: UNNAMED, status }));
}

export function sumOf(lines: readonly string[], pattern: RegExp): number {
  return lines.reduce((total, line) => total + Number(pattern.exec(line)?.[1] ?? 0), 0);
}
