import type { Finding } from "../../steps/finding.ts";
import type { Reach } from "./findings/reach.ts";
import type { Outcome } from "./trial.ts";

// Old failures are excused only if the rest of the check still ran. Many checks stop at the first.

const RUNS_TESTS = /\b(test|tests|pytest|unittest|jest|vitest|mocha|ava|tap|nextest)\b/;

/** These may well name a folder of tests. */
const READS_TESTS = /^(npx )?(tsc|eslint|biome|prettier|ruff|mypy|flake8|black)\b/;

const JUDGES_NOTHING =
  /^($|#|[{}]$|\w+=\S*$|(cd|set|export|source|\.|echo|rm|mkdir|cp|trap|exit|fi|done|else)(\s|$))/;

const FAIL_FAST_FLAG = /\s(--bail|--?failfast|--fail-fast)\b/;

/** pytest, Jest, pnpm, a Go panic, and Cargo without `--no-fail-fast`. */
const STOPPED_EARLY =
  /stopping after \d+ failures|^Test Suites: .*\d+ of \d+ total|ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL|^panic: |^error: test failed, to rerun(?![\s\S]*^error: \d+ targets? failed)/m;

/** For a check whose only failures are old ones. */
export function cutShort(
  { output }: Pick<Outcome, "output">,
  { chains }: Pick<Reach, "chains">,
): Finding[] {
  const [unreached] = chains.flatMap(afterTests);
  const stops = STOPPED_EARLY.test(output) || chains.flat().some((it) => FAIL_FAST_FLAG.test(it));
  if (unreached === undefined && !stops) return [];
  const rest = unreached === undefined ? "the tests after them" : `\`${unreached}\``;
  const message = `Tests that already fail end the check early, so ${rest} may not have run. Fix them, or have the check go on after a failure.`;
  return [{ code: "check_cut_short", message, file: null, line: null }];
}

/** Where no command is known to run the tests, any but the last may. */
function afterTests(chain: readonly string[]): string[] {
  const commands = chain.filter((it) => !JUDGES_NOTHING.test(it));
  const first = commands.findIndex((it) => RUNS_TESTS.test(it) && !READS_TESTS.test(it));
  return first >= 0 ? commands.slice(first + 1) : commands.slice(1).slice(-1);
}
