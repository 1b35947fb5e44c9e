import { rm } from "node:fs/promises";
import { NO_CODE, type Strength, unmeasured } from "../../../steps/strength.ts";
import type { Edit } from "../edits.ts";
import { readCode } from "../languages/all.ts";
import type { Selection } from "../selection.ts";
import type { Subject } from "../subject.ts";
import type { Outcome, UsedCheckout } from "../trial.ts";
import { isProductCode } from "./changed.ts";
import { grade } from "./grade.ts";
import { withoutLinters } from "./linters.ts";
import type { Fault } from "./plan.ts";
import { QUICK_MS, type Result, Search, type TestSet } from "./search.ts";
import { Workbench } from "./workbench.ts";

/** A proof of a quick check may take this long in all. */
const SHORT_PROOF_MS = 73_000;

/** A check that has passed, in the checkout where it did. */
export interface Passed {
  readonly used: UsedCheckout;
  readonly outcome: Outcome;
}

/**
 * The base and the change take one run of the check each. All else in a proof is held to under half
 * of one, and `spentMs` of that is gone, but strength is never left with next to nothing.
 */
export function budgetMs(checkMs: number, spentMs: number): number {
  const extraMs = Math.max(checkMs * 0.42, SHORT_PROOF_MS - checkMs * 2.03);
  return Math.max(extraMs - spentMs, extraMs / 2);
}

export async function measureStrength(
  subject: Subject,
  passed: readonly Passed[],
  { isNeeded, spentMs }: { readonly isNeeded: boolean; readonly spentMs: number },
): Promise<Strength> {
  const { reading, trials } = subject;
  if (!reading.source.some(isProductCode)) return NO_CODE;
  if (passed[0]?.used.check.strengthMs === 0)
    return unmeasured("The config gives it no time, in `proof.strength_budget`.");
  const plan = await subject.plan();
  const { faults } = plan;
  if (passed.length === 0 && faults.length > 0) return unmeasured("No check covers the change.");
  const checkMs = passed.reduce((total, { outcome }) => total + outcome.tookMs, 0);
  const givenMs = passed[0]?.used.check.strengthMs ?? budgetMs(checkMs, spentMs);
  const deadline = performance.now() + givenMs;
  const results = new Map<Fault, Result>();
  const terms = {
    plan,
    results,
    assertNothing: await assertingNothing([...reading.tests, ...reading.source]),
    leftMs: () => deadline - performance.now(),
    say: (text: string) => trials.say(text),
  };
  const searches: Search[] = [];
  const dir = await trials.scratchPath("strength");
  try {
    for (const { used, outcome } of faults.length > 0 ? withTests(passed) : []) {
      const search = new Search({
        ...terms,
        bench: await Workbench.open(used, dir),
        whole: outcome,
      });
      searches.push(search);
      const isQuick = outcome.tookMs < QUICK_MS || outcome.tests === null;
      const sets = isQuick
        ? [everything(null, outcome)]
        : testSets(await subject.selection(), outcome);
      for (const set of sets) await search.among(set);
    }
  } finally {
    await rm(dir, { recursive: true, force: true });
  }
  const isNeverLoaded =
    faults.every((it) => results.get(it)?.is === "unreached" && !results.get(it)?.among) &&
    !searches.some((it) => it.sawProbe);
  if (searches.length > 0 && isNeverLoaded && isNeeded && trials.hasSetUp)
    return unmeasured(
      "The tests never load the changed files. They may run a copy that set-up built.",
    );
  const isLate = searches.some((it) => it.ranOutOfTime);
  return grade({
    ...{ faults, results, isNeeded },
    unread: reading.source.filter((it) => it.isUnread && isProductCode(it)).length,
    obstacle: isLate
      ? `The time for it, ${Math.ceil(givenMs / 1000)} seconds, ran out, so`
      : searches.length === 0
        ? "The check runs no tests, so"
        : "The tests do not pass when they are run again in one checkout, so",
  });
}

/** A check that names no tests, such as a build, is tried only if no check does. */
function withTests(passed: readonly Passed[]): readonly Passed[] {
  const naming = passed.filter(({ outcome }) => outcome.tests !== null);
  const deepestFirst = naming.toSorted((a, b) => b.used.check.dir.length - a.used.check.dir.length);
  return naming.length > 0
    ? deepestFirst
    : passed.filter(({ used }) => withoutLinters(used.check.command) !== "");
}

function everything(selection: Selection | null, { tookMs }: Outcome): TestSet {
  return {
    words: null,
    overlay: async () => new Map(),
    files: selection?.all ?? [],
    narrowed: async (files) => selection?.only(files) ?? new Map(),
    // Much of a first run may be building, which is now done.
    takesMs: selection?.all.length ? tookMs : 0,
  };
}

/** From the fewest tests to all of them. */
function testSets(selection: Selection, outcome: Outcome): TestSet[] {
  const { own, near, reaching, all } = selection;
  const whole = everything(selection, outcome);
  const of = (files: readonly string[], words: string): TestSet => ({
    ...{ ...whole, words, files, takesMs: 0 },
    overlay: () => selection.only(files),
  });
  const isBetween = ({ length }: readonly string[], fewer: number): boolean =>
    length > fewer && length < all.length;
  const ownSet = { ...of([], "the change's own tests"), overlay: () => selection.onlyNew() };
  return [
    ...(own.length > 0 ? [ownSet] : []),
    ...(isBetween(near, 0) ? [of(near, "the tests that import or name the changed code")] : []),
    ...(isBetween(reaching, near.length)
      ? [of(reaching, "the tests whose imports lead to the changed code")]
      : []),
    whole,
  ];
}

async function assertingNothing(edits: readonly Edit[]): Promise<string[]> {
  const titles: string[] = [];
  for (const { path, after } of edits) {
    const code = after ? await readCode(path, after) : null;
    const tests = code?.language.tests(code.root) ?? [];
    titles.push(...tests.filter(({ asserts }) => !asserts).map(({ title }) => title));
  }
  return titles;
}
