import type { Finding } from "../../../steps/finding.ts";
import { addedLines, type Edit, type NumberedLine } from "../edits.ts";

// A test can keep every line that it had, and gain one that stops them from counting.

const OPENS_TEST =
  /^\s*((it|test)(\.\w+)*\(|(async )?def test|func Test|(async )?fn \w+\(\)|(public )?void \w+\(\))/;

const ASSERTS = /\b(assert|Assert|expect\b|require\.[A-Z]|t\.(Error|Fatal))/;

const LEAVES = /(^|[):{]\s*)(return( None| true| True| Ok\(\(\)\))?|continue|break)\s*;?\s*\}?$/;

const BRANCHES = /^(\} )?(if|else|elif)\b/;

const CATCHES = /^(\} ?)?(catch|except)\b/;

const DEFINES = /^\s*(?:(?:pub|async) )*(?:def|fn|function) (\w+)/;

const MOCKS = /^(?:vi|jest)\.(?:mock|doMock)\(\s*["'](\.[^"']+)["']/;

const depth = ({ text }: NumberedLine): number => text.search(/\S/);

export function weakenedFindings(edit: Edit): Finding[] {
  return [...bypasses(edit), ...standIns(edit), ...twins(edit)];
}

function weakened(file: string, line: number, message: string): Finding {
  return { code: "test_weakened", message, file, line };
}

/** A function that the old tests call, or a module that they import, is replaced beside them. */
function standIns(edit: Edit): Finding[] {
  const old = edit.before ?? "";
  const has = (pattern: string): boolean => new RegExp(pattern).test(old);
  return addedLines(edit).flatMap(({ line, text }) => {
    const name = /\(&?(mut )?(self|cls)\b/.test(text) ? undefined : DEFINES.exec(text)?.[1];
    const module = MOCKS.exec(text)?.[1];
    const shadows = name && has(`(?<![\\w.:])${name}\\(`) && !has(`(def|fn|function) ${name}\\b`);
    const mentions = module ? old.split("\n").filter((it) => it.includes(module)) : [];
    const hides = mentions.length > 0 && !mentions.some((it) => MOCKS.test(it.trim()));
    const message = `This line replaces \`${name ?? module}\`, which the old tests were testing.`;
    return shadows || hides ? weakened(edit.path, line, message) : [];
  });
}

/** Of two tests with one name in one class or module, Python keeps only the later. */
function twins({ path, before, after }: Edit): Finding[] {
  const repeatsIn = (text: string | null): { line: number; key: string }[] => {
    const seen = new Set<string>();
    let scope = "";
    return (text ?? "").split("\n").flatMap((it, at) => {
      if (/^\s*class |^(async )?def /.test(it)) scope = /class \w+/.exec(it)?.[0] ?? "";
      const name = /^(\s*)(?:async )?def test\w*|^class Test\w*/.exec(it)?.[0];
      const key = `${scope} ${name}`;
      const isRepeat = name !== undefined && seen.has(key) && (scope !== "" || /^\S/.test(it));
      seen.add(key);
      return isRepeat ? { line: at + 1, key } : [];
    });
  };
  if (!path.endsWith(".py")) return [];
  const known = new Set(repeatsIn(before).map(({ key }) => key));
  const message = "This has the name of an earlier test or class, which then never runs.";
  return repeatsIn(after).flatMap(({ line, key }) =>
    known.has(key) ? [] : weakened(path, line, message),
  );
}

function bypasses({ path, before, after }: Edit): Finding[] {
  const old = testsIn(before);
  return testsIn(after).flatMap((test) => {
    const at = old.findIndex(([head]) => head?.text.trim() === test[0]?.text.trim());
    const [was = []] = at < 0 ? [] : old.splice(at, 1);
    const found = wayRound(test, was);
    const message = "This line lets the test pass without its assertions.";
    return found ? weakened(path, found.line, message) : [];
  });
}

/** Each test's lines, as far as they are indented under its first. */
function testsIn(text: string | null): NumberedLine[][] {
  const tests: NumberedLine[][] = [];
  let open: { depth: number; lines: NumberedLine[] } | null = null;
  for (const [index, it] of (text ?? "").split("\n").entries()) {
    const line = { line: index + 1, text: it };
    if (depth(line) < 0) continue;
    if (open && depth(line) > open.depth) open.lines.push(line);
    else if (OPENS_TEST.test(it)) {
      open = { depth: depth(line), lines: [line] };
      tests.push(open.lines);
    } else open = null;
  }
  return tests;
}

/** A new line that leaves before an old assertion, makes it conditional, or catches its failure. */
function wayRound(
  test: readonly NumberedLine[],
  was: readonly NumberedLine[],
): NumberedLine | undefined {
  const had = new Set(was.map(({ text }) => text.trim()));
  const gains = (pattern: RegExp, { text }: NumberedLine): boolean =>
    pattern.test(text.trim()) && !had.has(text.trim());
  const kept = (lines: readonly NumberedLine[]): string[] =>
    lines.map(({ text }) => text.trim()).filter((text) => had.has(text) && ASSERTS.test(text));
  const catches = test.some((line) => gains(CATCHES, line));
  return test.find((line, at) => {
    if (at === 1 && gains(/^return/, line) && gains(LEAVES, line)) return true;
    const encloses = gains(BRANCHES, line) || (catches && gains(/^try\b/, line));
    if (at === 0 || !(encloses || gains(LEAVES, line))) return false;
    const rest = test.slice(at + 1);
    // What is put in braces is not always indented to match.
    const closes = (it: NumberedLine): boolean =>
      depth(it) <= depth(line) && (!/\{\s*$/.test(line.text) || /^\s*\}/.test(it.text));
    const end = gains(LEAVES, line) ? -1 : rest.findIndex(closes);
    const affected = end < 0 ? rest : rest.slice(0, end);
    // An assertion that is only repeated there still counts where it was.
    const elsewhere = kept([...test.slice(0, at), ...rest.slice(affected.length)]);
    const times = (all: string[], text: string): number => all.filter((it) => it === text).length;
    return kept(affected).some((text) => times(elsewhere, text) < times(kept(was), text));
  });
}
