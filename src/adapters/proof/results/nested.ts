import { sumOf } from "./flat.ts";
import { SEPARATOR, type TestResult } from "./result.ts";

// TAP and node:test's own reporter both print a suite's result after its tests', less indented.

const SCRIPT = /^\S.*\.[cm]?[jt]sx?$/;

class Nest {
  readonly #open: { depth: number; test: TestResult }[] = [];

  get tests(): TestResult[] {
    return this.#open.map(({ test }) => test);
  }

  add(depth: number, test: TestResult): void {
    const first = this.#open.findLastIndex((it) => it.depth <= depth) + 1;
    const inner = this.#open.splice(first).map((it) => it.test);
    const isFile = depth === 0 && SCRIPT.test(test.name) && !test.name.includes(" > ");
    for (const it of inner) {
      const name = isFile ? it.name : test.name + SEPARATOR + it.name;
      this.#open.push({ depth, test: { ...it, name } });
    }
    // A suite is no test, unless something of its own failed.
    const failsAlone = test.status === "failed" && inner.every((it) => it.status !== "failed");
    if (inner.length > 0 && !failsAlone) return;
    const whole = isFile && /^\/|^\S+$/.test(test.name);
    this.#open.push({ depth, test: whole ? { ...test, whole, file: test.name } : test });
  }
}

const TAP_LINE = /^( *)(not )?ok\b(?: +\d+)?(?: +-)? *(.*?)(?: *(?<!\\)# *(skip|todo)\b.*)?$/i;
const LOCATION = /^\s*(?:location: ['"]|test at )(?:file:\/\/)?(.+):(\d+):\d+['"]?$/;

function located(line: string): Pick<TestResult, "file" | "line"> | null {
  const [, file, number] = LOCATION.exec(line) ?? [];
  return file ? { file: file.replaceAll("\\'", "'"), line: Number(number) } : null;
}

export function readTap(lines: readonly string[]): TestResult[] | null {
  if (!lines.some((line) => /^(TAP version \d+|1\.\.\d+)\b/.test(line))) return null;
  const nest = new Nest();
  for (let at = 0; at < lines.length; at++) {
    const [, indent, not, name = "", directive] = TAP_LINE.exec(lines[at] ?? "") ?? [];
    // Go's "ok  \tpackage" is not TAP.
    if (indent === undefined || name.startsWith("\t")) continue;
    let place = null;
    if (lines[at + 1] === `${indent}  ---`) {
      for (at++; at < lines.length && lines[at] !== `${indent}  ...`; at++) {
        place ??= located(lines[at] ?? "");
      }
    }
    const status = directive ? "skipped" : not ? "failed" : "passed";
    nest.add(indent.length, { name: name.replace(/\\([#\\])/g, "$1"), status, ...place });
  }
  return withoutEmptySuites(nest.tests, lines);
}

/** node:test prints a suite that ran nothing as it does a test that passed, but does not count it. */
function withoutEmptySuites(tests: TestResult[], lines: readonly string[]): TestResult[] {
  const hasSuites = sumOf(lines, /^[#ℹ] suites (\d+)$/) > 0;
  const isEmpty = hasSuites && sumOf(lines, /^[#ℹ] pass +(\d+)$/) === 0;
  return isEmpty ? tests.filter(({ status }) => status !== "passed") : tests;
}

const SPEC_LINE = /^( *)([✔✖﹣⚠▶]) (.*) \([\d.]+m?s\)( # .*)?$/;

/** The default of `node --test` from Node 23 on. */
export function readSpec(lines: readonly string[]): TestResult[] | null {
  if (!lines.some((line) => /^ℹ tests \d+$/.test(line))) return null;
  const nest = new Nest();
  const places = new Map<string, Pick<TestResult, "file" | "line">>();
  let recap = false;
  lines.forEach((line, at) => {
    const [, indent, sign, name = "", directive] = SPEC_LINE.exec(line) ?? [];
    if (line === "✖ failing tests:") recap = true;
    if (indent === undefined) return;
    const place = located(lines[at - 1] ?? "");
    if (place) places.set(name, place);
    recap &&= sign === "✖" || sign === "⚠";
    if (place || recap) return;
    const status = directive || sign === "﹣" ? "skipped" : sign === "✖" ? "failed" : "passed";
    nest.add(indent.length, { name, status });
  });
  return withoutEmptySuites(nest.tests, lines).map((test) =>
    test.status === "failed"
      ? { ...places.get(test.name.split(SEPARATOR).at(-1) ?? ""), ...test }
      : test,
  );
}
