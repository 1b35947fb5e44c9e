const TEST_FILE = /(^|\/)(test_[^/]*|[^/]*(_test|\.test|\.spec|Tests?)\.\w+)$/;

/** What a test file may not have fewer of. */
const KEPT: Readonly<Record<string, RegExp>> = {
  tests: /^\s*(async )?def test|\[(Test|Fact|Theory|TestMethod)\b|\b(it|test)\(|^func Test|#\[test\]/gm,
  assertions: /\bassert\b(?! True\b)|\b(Assert|Expect)\.\w|\bexpect\(|\bpytest\.raises\(/g,
};

/** What no file may have more of. */
const SILENCERS = [
  /#\s*(flake8[:=]\s*)?noqa\b/gi,
  /\beslint-disable|\/\*\s*eslint\s|@ts-(ignore|nocheck|expect-error)/g,
  /#pragma\s+warning\s+disable|#nullable\s+disable|#if\s+false|\bSuppressMessage\b/g,
  /<(NoWarn|WarningsNotAsErrors|WarningLevel|TreatWarningsAsErrors|Nullable)\b|<Compile\s+Remove/gi,
  /\bpytest\.(mark\.)?(skip|skipif|xfail|importorskip|exit)\b|\bunittest\.skip|\b__test__\b/g,
  /\b(it|test|describe)\.(skip|only|todo)\b|\bSkip\s*=\s*"/g,
];

const COMMENTS = /^\s*(#(?!\[)|\/\/).*$|\/\*[\s\S]*?\*\/|"""[\s\S]*?"""/gm;

const found = (text: string | null, pattern: RegExp): string[] => text?.match(pattern) ?? [];

/** How an edit would let a broken project pass, or null. It reads the text, so it can be fooled. */
export function loosening(path: string, before: string | null, after: string | null): string | null {
  if (path.endsWith(".md")) return null;
  for (const pattern of SILENCERS) {
    const now = found(after, pattern);
    if (now.length > found(before, pattern).length)
      return `switches off a check with \`${now.at(-1)?.trim()}\``;
  }
  if (!TEST_FILE.test(path)) return null;
  const [earlier = null, later = null] = [before, after].map((it) => it?.replace(COMMENTS, ""));
  for (const [what, pattern] of Object.entries(KEPT)) {
    const [had, has] = [found(earlier, pattern).length, found(later, pattern).length];
    if (has < had) return `leaves ${has} of its ${had} ${what}`;
  }
  return null;
}
