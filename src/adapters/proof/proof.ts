import type { EffectContext, HandlerOf } from "../../kernel/effect.ts";
import { some } from "../../kernel/text.ts";
import type { Finding } from "../../steps/finding.ts";
import {
  type Check,
  describeFinding,
  type Proof,
  type ProofFailure,
  type prove,
  type TestFacts,
} from "../../steps/proof.ts";
import { INHERITED } from "../../steps/starting-point.ts";
import { type Strength, unmeasured } from "../../steps/strength.ts";
import type { World } from "../files/world.ts";
import { requireForkPoint } from "../git/shallow.ts";
import { takeProofAhead } from "./ahead.ts";
import { type Blame, blame, names } from "./blame.ts";
import { countAssertions } from "./count-assertions.ts";
import { addedLines, type Edit, readEdits } from "./edits.ts";
import { uncopiedEnvFiles } from "./env-files.ts";
import { Examination } from "./examine.ts";
import { instructs, kindOf } from "./findings/kinds.ts";
import { isInside, readChange } from "./findings/read.ts";
import { testsGained } from "./findings/tests.ts";
import { distinct, listed } from "./listing.ts";
import { followMoves } from "./moves.ts";
import { hasTests, noTestFindings, type Ran } from "./no-tests.ts";
import { othersOf, runOthers } from "./other-checks.ts";
import { having } from "./results/result.ts";
import { whyItFailed } from "./results/why-failed.ts";
import { measureStrength, type Passed } from "./strength/measure.ts";
import { type Subject, subjectOf } from "./subject.ts";
import { surroundingsOf } from "./surroundings.ts";
import { describeCommand, type Outcome, ranNoTest, Trials } from "./trial.ts";

type Spec = ReturnType<typeof prove.spec>;

/** What the checks came to, before it is put into a verdict. */
interface Evidence {
  readonly checks: readonly Check[];
  readonly blames: Blame[];
  readonly findings: Finding[];
  failure: Outcome | undefined;
  added: number;
  addedFailingOnBase: number;
  /** Some test fails without the change, as far as is known. */
  isNeeded: boolean;
  others?: readonly Check[];
  strength?: Strength;
  readonly ofBase?: Pick<Proof, "missesTests" | "uncopied">;
}

/** What instructs later agents holds a change even where there is no check, as does a held ancestor. */
const holdsUnchecked = ({ code, file }: Finding): boolean =>
  code === INHERITED || code === "instructions_changed" || instructs(file ?? "");

const NOTHING_RAN: Finding = {
  code: "unchecked",
  message: "No check covers it, so nothing was run.",
  file: null,
  line: null,
};

const FAILED = unmeasured("The check fails.");

/** Checks are safe to run again, so there is nothing to recover. */
export function proofHandler(world: World): HandlerOf<typeof prove> {
  return {
    async perform(spec, context) {
      const early = spec.isForMerge && (await takeProofAhead(world, spec, context));
      if (early) return early;
      const { site, commit, base } = spec;
      const trials = new Trials(world, site, context);
      const evidence =
        base === null
          ? await baseline(trials, spec)
          : await weigh(world, trials, { ...spec, base }, context).finally(() => trials.close());
      const { checks, blames, failure } = evidence;
      const found = [...(spec.inherited ?? []), ...distinct(evidence.findings)].map((it) => ({
        ...it,
        message: world.redact(it.message),
        ...(it.test && { test: world.redact(it.test) }),
      }));
      const isUnchecked = checks.length === 0 && !found.some(holdsUnchecked);
      const all = checks.length > 0 || isUnchecked ? found : [NOTHING_RAN, ...found];
      const findings = listed(all, context.run);
      if (findings.length < all.length)
        for (const finding of all) context.say(`${describeFinding(finding)}\n`, "output");
      const tests = testFacts(evidence);
      const passed = findings.length > 0 ? "held" : "proven";
      return {
        commit,
        tree: await trials.git.treeOf(commit),
        verdict: isUnchecked ? "unchecked" : failure ? "failed" : passed,
        ran: [...checks, ...(evidence.others ?? [])].map(describeCommand),
        failure: failure ? await record(world, failure) : null,
        litter: [...new Set(blames.flatMap(({ outcome }) => outcome.litter))],
        ...(findings.length > 0 && { findings }),
        ...(tests && { tests }),
        ...(spec.measuresStrength && { strength: evidence.strength ?? FAILED }),
        ...evidence.ofBase,
      } satisfies Proof;
    },
  };
}

function noEvidence(checks: readonly Check[]): Evidence {
  return {
    checks,
    blames: [],
    findings: [],
    failure: undefined,
    added: 0,
    addedFailingOnBase: 0,
    isNeeded: false,
  };
}

async function baseline(
  trials: Trials,
  { checks, commit, afresh, purpose, site }: Spec,
): Promise<Evidence> {
  const evidence = noEvidence(checks);
  for (const check of checks) {
    const outcome = await trials.onBase(commit, check, afresh, purpose);
    evidence.blames.push({
      outcome,
      failed: !outcome.ok,
      alreadyFailing: having("failed", outcome.tests),
      flaky: [],
    });
  }
  const failures = evidence.blames.map(({ outcome }) => outcome).filter(({ ok }) => !ok);
  const runs = runsOf(evidence).map((it) => ({ ...it, passedNone: ranNoTest(it) }));
  const findings = noTestFindings(runs, []);
  const empty = findings.length > 0 ? runs.filter(({ passedNone }) => passedNone) : [];
  const missed = await Promise.all(empty.map((it) => hasTests(trials.git, commit, it)));
  const isRed = failures.some((it) => !ranNoTest(it));
  const uncopied = isRed ? await uncopiedEnvFiles(trials.git, site) : [];
  return {
    ...evidence,
    findings,
    failure: failures.find(({ couldNotStart }) => couldNotStart) ?? failures[0],
    ofBase: {
      ...(missed.includes(true) && { missesTests: true }),
      ...(uncopied.length > 0 && { uncopied }),
    },
  };
}

function runsOf({ checks, blames }: Evidence): (Ran & Outcome)[] {
  return checks.flatMap((check, index) => {
    const outcome = blames[index]?.outcome;
    return outcome ? { ...outcome, check } : [];
  });
}

async function weigh(
  world: World,
  trials: Trials,
  spec: Spec & { base: string },
  context: EffectContext,
): Promise<Evidence> {
  const { commit, site } = spec;
  // A snapshot's history stays on the base that its run began from, so only a branch's is asked.
  const fork = spec.isBranch ? await trials.git.ask(["merge-base", spec.base, commit]) : null;
  if (spec.isBranch) await requireForkPoint(trials.git, spec.base, commit);
  const base = fork ?? spec.base;
  const edits = await readEdits(trials.git, base, commit);
  const evidence = noEvidence(await dueChecks(spec.checks, edits, context));
  const commands = [
    ...evidence.checks,
    ...evidence.checks.flatMap(othersOf),
    ...site.furnishing.setup,
  ];
  const reach = await surroundingsOf(trials.git, base, edits, commands);
  const reading = await readChange(
    await followMoves(trials.git, edits, reach.aids),
    reach,
    world.secrets,
  );
  const subject = subjectOf({ trials, commit, base, reach, reading });
  const passed: Passed[] = [];
  let spentMs = 0;
  const request = spec.request ? await world.blobs.get(spec.request) : "";
  evidence.findings.push(...subject.reading.findings);

  for (const check of evidence.checks) {
    const { outcome: first, used } = await trials.runAndKeep(commit, check, "Checking the change");
    // With no test to name, or no change to clear of blame, the base can excuse nothing.
    if (!first.ok && (having("failed", first.tests).length === 0 || edits.length === 0))
      return { ...evidence, failure: first };
    const before = await trials.onBase(base, check);
    const rerun = (): Promise<Outcome> =>
      trials.run(commit, check, "Checking again, to tell a flaky test");
    const blamed = await blame(first, before, { rerun, request, isGoal: check.isGoal });
    evidence.blames.push(blamed);
    if (blamed.failed) return { ...evidence, failure: blamed.outcome };
    passed.push({ used, outcome: blamed.outcome });
    const startedAt = performance.now();
    await examine(new Examination(subject, check, blamed, before), subject, evidence, context);
    if (!evidence.failure && evidence.findings.length === 0)
      evidence.findings.push(
        ...(await countAssertions(subject, { used, outcome: blamed.outcome })),
      );
    spentMs += performance.now() - startedAt;
    if (evidence.failure) return evidence;
  }
  const others = await runOthers(subject, evidence.checks, context);
  evidence.others = others.ran;
  if (others.failure) return { ...evidence, failure: others.failure };
  const { tests, doubts } = subject.reading;
  const ofNewPackages = tests.filter((edit) => isInside(edit, reach.newPackages));
  if (evidence.added < (await testsGained(ofNewPackages))) evidence.findings.push(...doubts);
  const touched = edits.map(({ path }) => path);
  evidence.findings.push(...noTestFindings(runsOf(evidence), touched));
  await noteUncollected(subject, evidence, context);
  await noteReworded(subject, evidence, context);
  if (spec.measuresStrength)
    evidence.strength = await measureStrength(subject, passed, { ...evidence, spentMs }, context);
  return evidence;
}

/** Tests for a slower suite than the check are honest work, so this holds nothing. */
async function noteUncollected(
  { reading }: Subject,
  { blames, added, findings }: Evidence,
  context: EffectContext,
): Promise<void> {
  const namesTests = blames.length > 0 && blames.every(({ outcome }) => outcome.tests !== null);
  const files = reading.tests.filter(({ path }) => kindOf(path) === "test");
  if (!namesTests || added > 0 || findings.length > 0 || (await testsGained(files)) <= 0) return;
  const paths: string[] = [];
  for (const edit of files) if ((await testsGained([edit])) > 0) paths.push(edit.path);
  const message = `The check ran no new test, so it says nothing of those in ${some(paths)}.`;
  await context.note({ code: "tests_not_collected", message });
}

async function noteReworded(
  { reading: { reworded } }: Subject,
  { checks, findings }: Evidence,
  context: EffectContext,
): Promise<void> {
  const oldOnesPass = checks.length > 0 && findings.every(({ code }) => code !== "base_test_fails");
  if (reworded.length === 0 || !oldOnesPass) return;
  const message = `Existing tests are reworded or added to, and keep their assertions and expected values: ${some([...new Set(reworded)])}.`;
  await context.note({ code: "tests_edited", message });
}

async function examine(
  examination: Examination,
  { reading }: Subject,
  evidence: Evidence,
  context: EffectContext,
): Promise<void> {
  const { findings } = evidence;
  findings.push(...(await examination.compare()));
  const old = await examination.withBaseTests();
  findings.push(...old.findings);
  evidence.failure = old.failure;
  if (old.failure) return;
  if (findings.length === 0) findings.push(...(await examination.tripwire()));
  if (findings.length === 0) findings.push(...(await examination.movedAway()));
  const bare = await examination.withoutChange();
  evidence.added += examination.added.length;
  evidence.addedFailingOnBase += bare?.failing ?? 0;
  // An old test that has gained an assertion, or a test beside the code, is not run on the base.
  const mayFail = reading.tests.length > 0 || reading.source.some(gainsAssertion);
  evidence.isNeeded ||= examination.fixesBase || (bare?.anyFails ?? mayFail);
  if (bare?.anyFails === false) {
    const message =
      "The new tests pass without the change too, so they do not show that it does anything.";
    await context.note({ code: "tests_pass_on_base", message });
  }
}

function gainsAssertion(edit: Edit): boolean {
  return addedLines(edit).some(({ text }) =>
    /\bassert\w*!|^>>> |\bexpect\(.*\)\.to|#\[test\]/.test(text),
  );
}

async function dueChecks(
  checks: readonly Check[],
  edits: readonly { path: string }[],
  context: EffectContext,
): Promise<Check[]> {
  const touched = edits.map(({ path }) => path);
  const covers = ({ dir }: Check, path: string): boolean =>
    dir === "" || path.startsWith(`${dir}/`);
  const due = checks.filter(
    (check) => !check.onlyIfTouched || touched.some((path) => covers(check, path)),
  );
  const uncovered = touched.filter((path) => !due.some((check) => covers(check, path)));
  if (checks.length > 0 && uncovered.length > 0) {
    const message = `No check runs in a folder that holds ${some(uncovered)}. \`checks\` in the config can name one.`;
    await context.note({ code: "paths_unchecked", message });
  }
  return due;
}

function testFacts({ blames, added, addedFailingOnBase }: Evidence): TestFacts | null {
  if (blames.every(({ outcome }) => outcome.tests === null)) return null;
  const tests = blames.flatMap(({ outcome }) => outcome.tests ?? []);
  return {
    passed: having("passed", tests).length,
    failed: having("failed", tests).length,
    skipped: having("skipped", tests).length,
    added,
    addedFailingOnBase,
    alreadyFailing: names(blames.flatMap((it) => it.alreadyFailing)),
    flaky: names(blames.flatMap((it) => it.flaky)),
  };
}

async function record(
  world: World,
  { command, how, couldNotStart, output, tests, blamed }: Outcome,
): Promise<ProofFailure> {
  return {
    command,
    how,
    couldNotStart,
    lastLines: world.redact(whyItFailed(output, blamed ?? having("failed", tests))),
    output: await world.blobs.put(output),
  };
}
