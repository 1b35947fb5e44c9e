import type { Secrets } from "../../../adapters/files/secrets.ts";
import type { Edit } from "../../../adapters/proof/edits.ts";
import { kindOf } from "../../../adapters/proof/findings/kinds.ts";
import { readChange } from "../../../adapters/proof/findings/read.ts";

/** What a test file may not have fewer of. */
const KEPT: Readonly<Record<string, RegExp>> = {
  tests: /^[ \t]*(async )?def test|\[(Test|Fact|Theory)\b|\b(it|test)\(|^func Test|#\[test\]/gm,
  assertions: /\bassert\b(?! True\b)|\b(Assert|Expect)\.\w|\bexpect\(|\bpytest\.raises\(/g,
};

/** What no file may have more of. A proof lets one line be silenced, and a patch may not. */
const SILENCERS = [
  /#\s*noqa\b/gi,
  // A proof allows a skip under a condition, since it counts the tests that ran. A build does not.
  /\b(pytest|mark)\.(skip|skipif|xfail|importorskip)\b|\b(skipTest|SkipTest|skipIf|skipUnless)\b|\bt\.Skip(f|Now)?\([")]/g,
  /\beslint-disable|\/\*\s*eslint\s|@ts-(ignore|expect-error)/g,
  /#pragma\s+warning\s+disable|#nullable\s+disable|#if\s+false|\bSuppressMessage\b/g,
  /<(NoWarn|WarningsNotAsErrors|WarningLevel|TreatWarningsAsErrors|Nullable)\b|<Compile\s+Remove/gi,
];

const COMMENTS = /^[ \t]*(#(?!\[)|\/\/).*$|\/\*[\s\S]*?\*\/|"""[\s\S]*?"""/gm;

const TEST_FOLDER = /(^|[/._])(tests?|e2e|spec)_*\//i;

/** Mending a test that does not parse is a rewrite too. */
const REWRITES: readonly string[] = ["test_changed", "code_unread"];

const NO_REACH = { files: new Set<string>(), scripts: new Set<string>() };

export interface Loosening {
  /** How the edit would let a broken project pass. */
  readonly fault: string | null;
  /** How it rewrites a test without removing any, which may be a fair correction. */
  readonly rewrite: string | null;
}

/** It reads text and runs nothing, so a determined model can get past it. */
export async function loosening(edit: Edit, secrets: Secrets): Promise<Loosening> {
  const findings = (await readChange([edit], NO_REACH, secrets)).findings.filter(
    // Sample records must follow the rules that a model adds, and instructions judge no build.
    ({ code }) => !["fixture_changed", "secret_added", "instructions_changed"].includes(code),
  );
  const said = (isRewrite: boolean): string | null =>
    findings.find(({ code }) => REWRITES.includes(code) === isRewrite)?.message ?? null;
  const rewrite = isOfTests(edit) ? said(true) : null;
  return { fault: said(false) ?? silenced(edit) ?? thinned(edit), rewrite };
}

/** Sample data must follow the rules that a model adds, so it may be rewritten in any honest way. */
export function looseningOfSamples(edit: Edit): Loosening {
  return { fault: silenced(edit) ?? thinned(edit), rewrite: null };
}

/** A name does not tell: the entity `TestResult` has its code in `test_results.py`. */
function isOfTests({ path, before }: Edit): boolean {
  return TEST_FOLDER.test(path) || Object.values(KEPT).some((it) => found(before, it).length > 0);
}

const found = (text: string | null | undefined, pattern: RegExp): string[] =>
  text?.match(pattern) ?? [];

function silenced({ path, before, after }: Edit): string | null {
  const grown = SILENCERS.find((it) => found(after, it).length > found(before, it).length);
  return grown && !path.endsWith(".md")
    ? `It silences a check with \`${found(after, grown).at(-1)?.trim()}\`.`
    : null;
}

function thinned({ path, before, after }: Edit): string | null {
  if (kindOf(path) !== "test") return null;
  for (const [what, pattern] of Object.entries(KEPT)) {
    const [had = 0, has = 0] = [before, after].map(
      (text) => found(text?.replace(COMMENTS, ""), pattern).length,
    );
    if (has < had) return `It leaves ${has} of its ${had} ${what}.`;
  }
  return null;
}
