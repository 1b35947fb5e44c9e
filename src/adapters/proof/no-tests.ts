import { join } from "node:path";
import type { Finding } from "../../steps/finding.ts";
import type { Check } from "../../steps/proof.ts";
import { readText } from "../files/durable.ts";
import type { Git } from "../git/git.ts";
import { readBlobs, testFilesOf } from "./edits.ts";
import { testsIn } from "./languages/all.ts";
import { having, type TestResult } from "./results/result.ts";

// A test runner that ran nothing has shown nothing. A check that is no runner names no tests at all.

/** How Jest, Vitest and Mocha say so. They then write no report. */
const FOUND_NONE = /^(No tests found\b|No test files found\b| +0 passing \()/m;

/** How Cargo and pytest say that there are tests, which they were told to leave. */
const LEFT_OUT = /\b[1-9]\d* (filtered out|deselected)\b/;

/** Whether a runner spoke, and no test passed. `top` is the checkout that it ran in. */
export async function passedNoTest(
  tests: readonly TestResult[] | null,
  output: string,
  top: string,
): Promise<boolean> {
  if (tests === null) return FOUND_NONE.test(output);
  for (const { whole, file } of having("passed", tests)) {
    // A plain script is one test. Node also reports a file so when it ran none of the tests in it.
    const text = whole && file ? await readText(join(top, file)) : null;
    if (!text || !/["']node:test["']/.test(text)) return false;
  }
  return true;
}

/** One check, with what it came to. */
export interface Ran {
  readonly check: Check;
  readonly command: string;
  readonly passedNone: boolean;
  readonly tests: readonly TestResult[] | null;
}

/** A check that ran no test counts unless another ran some, for all that it could have spoken of. */
export function noTestFindings(runs: readonly Ran[], touched: readonly string[]): Finding[] {
  const isUnder = (path: string, { check: { dir } }: Ran): boolean =>
    dir === "" || path.startsWith(`${dir}/`);
  const testing = runs.filter(({ passedNone, tests }) => tests !== null && !passedNone);
  const untested = touched.filter((path) => !testing.some((run) => isUnder(path, run)));
  return runs
    .filter((run) => run.passedNone)
    .filter((run) => testing.length === 0 || untested.some((path) => isUnder(path, run)))
    .map(({ command, tests }) => {
      const why = having("skipped", tests).length > 0 ? " but those that it skipped" : "";
      const message = having("failed", tests).length
        ? `No test passed under \`${command}\`, so it proves nothing.`
        : `\`${command}\` found no test to run${why}, so it proves nothing.`;
      return { code: "no_tests", message, file: null, line: null };
    });
}

/** Whether a commit has tests that a check which ran none was meant to find. */
export async function hasTests(
  git: Git,
  commit: string,
  { check, tests, output }: Ran & { readonly output: string },
): Promise<boolean> {
  if (tests?.length || LEFT_OUT.test(output)) return true;
  const files = await testFilesOf(git, commit, check.dir);
  const texts = await readBlobs(git, [...files.values()]);
  for (const [path, id] of files)
    if ((await testsIn(path, texts.get(id) ?? null)).length > 0) return true;
  return false;
}
