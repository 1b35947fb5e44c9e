import { rm } from "node:fs/promises";
import type { EffectContext } from "../../../kernel/effect.ts";
import { NO_CODE, type Strength, unmeasured } from "../../../steps/strength.ts";
import type { Selection } from "../selection.ts";
import type { Subject } from "../subject.ts";
import type { Outcome, UsedCheckout } from "../trial.ts";
import { codeOf } from "./changed.ts";
import { doubtfulTests } from "./doubtful-tests.ts";
import { doubtsOf } from "./doubts.ts";
import type { Fault } from "./fault.ts";
import { grade } from "./grade.ts";
import { withoutLinters } from "./linters.ts";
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
  context: EffectContext,
): Promise<Strength> {
  const { reading, trials } = subject;
  if (codeOf(reading).length === 0 && (await subject.plan()).faults.length === 0) return NO_CODE;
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
    doubts: await doubtfulTests([...reading.tests, ...reading.source]),
    leftMs: () => deadline - performance.now(),
    say: (text: string) => context.say(text),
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
      const sets = isQuick ? [EVERYTHING] : testSets(await subject.selection(), outcome, faults);
      for (const set of sets) await search.among(set);
    }
  } finally {
    await rm(dir, { recursive: true, force: true });
  }
  const inCode = faults.filter(({ isAside }) => !isAside);
  const isNeverLoaded =
    inCode.length > 0 &&
    inCode.every((it) => results.get(it)?.is === "unreached" && !results.get(it)?.among) &&
    !searches.some((it) => it.sawProbe);
  if (searches.length > 0 && isNeverLoaded && isNeeded && trials.hasSetUp)
    return unmeasured(
      "The tests never load the changed files. They may run a copy that set-up built.",
    );
  const isLate = searches.some((it) => it.ranOutOfTime);
  return grade({
    ...{ faults, results, isNeeded },
    doubts: await doubtsOf(codeOf(reading), subject.reach.chains.flat()),
    redact: (text) => context.redact(text),
    unread: codeOf(reading).length - plan.files,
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

/** Go and Cargo keep what they built, and Go what passed, so a second run may be far shorter. */
const keepsBuilds = ({ file }: Fault): boolean => /\.(go|rs)$/.test(file);

const EVERYTHING: TestSet = {
  words: null,
  overlay: async () => new Map(),
  files: [],
  narrowed: async () => new Map(),
  takesMs: 0,
};

/** From the fewest tests to all of them. */
function testSets(selection: Selection, { tookMs }: Outcome, faults: readonly Fault[]): TestSet[] {
  const { own, near, reaching, all } = selection;
  const of = (files: readonly string[], words: string | null): TestSet => ({
    ...{ words, files, takesMs: 0 },
    overlay: () => selection.only(files),
    narrowed: (fewer) => selection.only(fewer),
  });
  const isBetween = ({ length }: readonly string[], fewer: number): boolean =>
    length > fewer && length < all.length;
  const mayHaveInline = all.length > 0 && faults.some(({ file }) => file.endsWith(".rs"));
  const ownSet = { ...of([], "the change's own tests"), overlay: () => selection.onlyNew() };
  const takesMs = all.length === 0 || faults.some(keepsBuilds) ? 0 : tookMs;
  return [
    ...(own.length > 0 || mayHaveInline ? [ownSet] : []),
    ...(isBetween(near, 0) ? [of(near, "the tests that import or name the changed code")] : []),
    ...(isBetween(reaching, near.length)
      ? [of(reaching, "the tests whose imports lead to the changed code")]
      : []),
    { ...of(all, null), takesMs },
  ];
}
