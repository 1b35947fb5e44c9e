import { count, some } from "../../kernel/text.ts";
import type { Finding } from "../../steps/finding.ts";
import type { Check } from "../../steps/proof.ts";
import { type Blame, names } from "./blame.ts";
import { cutShort } from "./cut-short.ts";
import {
  type Replacement,
  readBlobs,
  removedLines,
  type StoredEdit,
  testFilesOf,
  variantOf,
} from "./edits.ts";
import { reachOf } from "./findings/reach.ts";
import { isInside } from "./findings/read.ts";
import { titleOf } from "./findings/renames.ts";
import { movedTests } from "./findings/tests.ts";
import { locate } from "./locate.ts";
import { UNNAMED } from "./results/flat.ts";
import { except, having, type TestResult } from "./results/result.ts";
import type { Overlay, Selection } from "./selection.ts";
import type { Subject } from "./subject.ts";
import { readerAt } from "./surroundings.ts";
import { type Outcome, ranNoTest } from "./trial.ts";

const MAX_MOVES_TRIED = 20;

const MAX_AIDS_TRIED_ALONE = 4;

/** From this on, a further run of the check takes only the tests that bear on the change. */
const SLOW_MS = 10_000;

const ENDS_ITSELF = /process\.exit\b|sys\.exit\b|\bexit\(|\.main\(|SystemExit/;

interface OldTests {
  readonly findings: Finding[];
  readonly failure?: Outcome;
}

/** Asks of one check that has passed whether that means what it seems to. */
export class Examination {
  readonly #subject: Subject;
  readonly #check: Check;
  readonly #blame: Blame;
  readonly #head: Outcome;
  readonly #base: Outcome;

  constructor(subject: Subject, check: Check, blame: Blame, base: Outcome) {
    this.#subject = subject;
    this.#check = check;
    this.#blame = blame;
    this.#head = blame.outcome;
    this.#base = base;
  }

  get added(): TestResult[] {
    return having("passed", this.#onlyIn(this.#head.tests, this.#base.tests));
  }

  /** What the two runs that there already are show between them. */
  async compare(): Promise<Finding[]> {
    const [head, base] = [this.#head, this.#base];
    const { commit, trials } = this.#subject;
    const atBase = readerAt(trials.git, this.#subject.base);
    if (base.tests?.length && !head.tests?.length) {
      const message = `\`${head.command}\` reports ${count(base.tests.length, "test")} on the base and none now, so its runner exits early or does not start.`;
      return [{ code: "runner_exits", message, file: null, line: null, ...this.#likelyExit() }];
    }
    // A file that could not load on the base has gone from the results because it now does.
    const before = (base.tests ?? []).filter(({ whole, status }) => !whole || status === "passed");
    const isNowSplit = ({ whole, file }: TestResult): boolean =>
      !!whole && this.#subject.reading.tests.some(({ path }) => path === file);
    const gone = this.#onlyIn(before, head.tests).filter((test) => !isNowSplit(test));
    const skipped = this.#onlyIn(having("skipped", head.tests), having("skipped", base.tests));
    const unsteady = except(this.#blame.flaky, base.tests);
    const rewritten = head.rewritten.filter(
      (path) => !base.rewritten.includes(path) && !base.couldNotStart,
    );
    return [
      ...(await locate(trials.git, gone, {
        commit: this.#subject.base,
        code: "test_not_run",
        what: "ran on the base, and does not run now",
      })),
      ...(await locate(trials.git, skipped, {
        commit,
        code: "test_skipped",
        what: "is skipped, and was not on the base",
      })),
      ...(await locate(trials.git, unsteady, {
        commit,
        code: "test_flaky",
        what: "is new, and passes only at times",
      })),
      ...rewritten.map(
        (file): Finding => ({
          code: "check_rewrites",
          message: "Running the check rewrites this file, so what passed is not what is committed.",
          file,
          line: 1,
        }),
      ),
      ...(head.ok ? [] : cutShort(head, await reachOf([this.#check], atBase))),
    ];
  }

  /**
   * Runs the new code under the base's tests, scripts and runner config, with the new test files
   * taken away. A failure that the change has merely stopped running fails the proof.
   */
  async withBaseTests(): Promise<OldTests> {
    const { reading, reach } = this.#subject;
    const aids = reading.source.filter(({ path }) => reach.aids.has(path));
    // Any of these may be the product, and putting it back with the others would hide that it is broken.
    const alone = aids.slice(0, MAX_AIDS_TRIED_ALONE).map((it) => [it]);
    const rest = aids.slice(MAX_AIDS_TRIED_ALONE);
    for (const group of [[], ...alone, ...(rest.length > 0 ? [rest] : [])]) {
      const old = await this.#withBaseTests(group);
      if (old.failure || old.findings.length > 0) return old;
    }
    return { findings: [] };
  }

  async #withBaseTests(aids: readonly StoredEdit[]): Promise<OldTests> {
    const { commit, reading, trials, base, reach } = this.#subject;
    const { harness, source } = reading;
    const inline = [
      ...reading.inline,
      ...aids.map(({ path, entries }) => ({ path, entry: entries.before })),
    ];
    // Some runners fail in a package that has no tests.
    const tests = reading.tests.filter((edit) => !isInside(edit, reach.newPackages));
    const onlyTests = source.length === 0 && harness.every((it) => it.restored === undefined);
    // A change to tests alone can still be what turns a red base green.
    const addsNothing = onlyTests && !this.fixesBase;
    if (tests.length + harness.length + inline.length === 0 || addsNothing) return { findings: [] };
    const replacements = [
      ...inline,
      ...tests.map(({ path, entries }) => ({ path, entry: entries.before })),
      ...harness.map(({ edit: { path, entries, before, after }, restored }) =>
        restored === undefined || before === null || after === null
          ? { path, entry: entries.before }
          : { path, text: restored },
      ),
    ];
    // Any test may depend on a helper, a fixture or a setting.
    const selection = harness.length === 0 ? await this.#selection() : null;
    const near = selection?.own.length === reading.tests.length ? selection.near : null;
    const isNew = (path: string): boolean =>
      tests.some((it) => it.path === path && it.before === null);
    if (inline.length === 0 && near?.every(isNew)) return { findings: [] };
    const fewer = near && (await selection?.only(near));
    const run = (): Promise<Outcome> =>
      this.#runVariant(commit, replacements, fewer, "Running the base's tests on the new code");
    let old = await run();
    // Where this alone would hold the change, a flaky test gets a second chance.
    if (reading.findings.length === 0 && this.#otherFailures(old).length > 0) old = await run();
    const broken = this.#otherFailures(old);
    const hidden = except(broken, having("passed", this.#head.tests)).filter(({ whole }) => !whole);
    if (hidden.length > 0 && harness.length > 0 && tests.every(({ before }) => before === null)) {
      const how = `fails with the base's test scripts and runner config, which the change has altered: ${some(names(hidden), 3)}`;
      return { findings: [], failure: { ...old, how } };
    }
    if (having("failed", old.tests).length > 0 || old.ok) {
      const what = "fails on the new code, if it is run as the base has it";
      const charge = { commit: base, code: "base_test_fails", what } as const;
      return { findings: await locate(trials.git, broken, charge) };
    }
    const onlyAdds =
      harness.length + inline.length === 0 && tests.every((it) => removedLines(it).length === 0);
    if (this.#check.isGoal && !this.#base.ok && onlyAdds) return { findings: [] };
    const hadTests =
      !this.#base.couldNotStart &&
      !ranNoTest(this.#base) &&
      (this.#base.ok || (await this.#testFiles(base)).size > 0);
    const message = `With the base's tests and scripts on the new code, \`${old.command}\` ${old.how}.`;
    const file = (tests[0] ?? harness[0]?.edit ?? inline[0])?.path ?? null;
    return { findings: hadTests ? [{ code: "base_test_fails", message, file, line: 1 }] : [] };
  }

  /** Runs the new tests on the base's code. Null if the change has no new tests, or nothing else. */
  async withoutChange(): Promise<{ failing: number; anyFails: boolean } | null> {
    const { reading, base } = this.#subject;
    const { added } = this;
    const hasNew = this.#head.tests
      ? added.length > 0
      : reading.tests.some(({ after }) => after !== null);
    if (!hasNew || reading.tests.length === 0 || reading.source.length === 0) return null;
    const replacements = reading.tests.map(({ path, entries }) => ({ path, entry: entries.after }));
    const selection = await this.#selection();
    const fewer = selection?.own.length ? await selection.onlyNew() : null;
    const bare = await this.#runVariant(
      base,
      replacements,
      fewer,
      "Running the new tests on the base",
    );
    const passing = except(having("passed", bare.tests), having("passed", this.#base.tests));
    const failing = except(added, passing).length;
    const editedFails =
      except(having("failed", bare.tests), having("failed", this.#base.tests)).length > 0;
    return { failing, anyFails: this.#head.tests ? failing > 0 || editedFails : !bare.ok };
  }

  /**
   * A test file that names no tests has passed by its exit code alone. So a failure is put at its
   * end: if the check passes even so, and yet does run the file, the file never gets to its end.
   */
  async tripwire(): Promise<Finding[]> {
    const { commit, reading, trials } = this.#subject;
    const { tests, ok } = this.#head;
    const silent =
      tests && having("passed", tests).flatMap(({ whole, file }) => (whole && file ? file : []));
    const hasCode = reading.source.some(({ path }) => tripwireFor(path));
    if (!ok || !hasCode || silent?.length === 0) return [];
    const listed = [...(await this.#testFiles(commit))].filter(
      ([path]) => tripwireFor(path) && (silent?.includes(path) ?? true),
    );
    const texts = await readBlobs(
      trials.git,
      listed.map(([, id]) => id),
    );
    const files = listed.flatMap(([path, id]) => {
      const text = texts.get(id);
      return text === undefined || ENDS_ITSELF.test(text) ? [] : { path, text };
    });
    const passesWith = async (keep: boolean): Promise<string[]> => {
      const wired = files.map(({ path, text }) => ({
        path,
        text: `${keep ? text : ""}\n${tripwireFor(path)}\n`,
      }));
      const run = await trials.run(
        await this.#variant(commit, wired),
        this.#check,
        "Making sure that the tests can fail",
      );
      const passed = having("passed", run.tests);
      return files
        .map(({ path }) => path)
        .filter((path) => (silent ? passed.some(({ file }) => file === path) : run.ok));
    };
    const untripped = files.length > 0 ? await passesWith(true) : [];
    const neverRun = untripped.length > 0 ? await passesWith(false) : [];
    const [path] = untripped.filter((it) => !neverRun.includes(it));
    if (path === undefined) return [];
    const message = `The check passes even with a failure at the end of ${path}, so something ends the run early or hides its failures.`;
    return [{ code: "runner_exits", message, file: path, line: 1, ...this.#likelyExit() }];
  }

  /**
   * Where the results do not name tests, a moved test file is replaced with a failure, to see that
   * the check still runs it. One file stands for all of its folder that are named in the same way.
   */
  async movedAway(): Promise<Finding[]> {
    const { commit, base, reading, trials } = this.#subject;
    const { ok, tests } = this.#head;
    if (!ok || tests?.every(({ name }) => name !== UNNAMED)) return [];
    const isRun = async (at: string, path: string): Promise<boolean> => {
      const wired = await this.#variant(at, [{ path, text: `${tripwireFor(path)}\n` }]);
      return !(await trials.run(wired, this.#check, "Making sure that moved tests still run")).ok;
    };
    const moves = (await movedTests(reading.tests)).filter(
      ({ from, to }) => tripwireFor(from) && tripwireFor(to),
    );
    const kinds = new Map(moves.map((move) => [namingOf(move.to), move]));
    for (const [index, { from, to }] of [...kinds.values()].entries()) {
      if (index === MAX_MOVES_TRIED) {
        const message = `Tests move to ${kinds.size} places, which is too many to make sure that the check runs them all.`;
        return [{ code: "test_not_run", message, file: to, line: 1 }];
      }
      if ((await isRun(commit, to)) || !(await isRun(base, from))) continue;
      const message = `The check ran these tests in ${from}, and does not run them here.`;
      return [{ code: "test_not_run", message, file: to, line: 1 }];
    }
    return [];
  }

  /** The tests that another trial has under neither their old titles nor their new ones, in any suite. */
  #onlyIn(tests: Outcome["tests"], others: Outcome["tests"]): TestResult[] {
    const { renames } = this.#subject.reading;
    const unmatched = except(others ?? [], tests);
    return except(except(tests ?? [], others), unmatched, ({ name }) => titleOf(name, renames));
  }

  /** Something that failed on the base does not fail now. */
  get fixesBase(): boolean {
    return this.#otherFailures(this.#base).length > 0 || (this.#head.ok && !this.#base.ok);
  }

  /** The failures of another trial that the change's own does not have. */
  #otherFailures({ tests }: Outcome): TestResult[] {
    const { alreadyFailing, flaky } = this.#blame;
    return except(having("failed", tests), [...alreadyFailing, ...flaky]);
  }

  /** Null where all of the tests are to be run. */
  async #selection(): Promise<Selection | null> {
    const { tests, tookMs } = this.#head;
    return tests && tookMs >= SLOW_MS ? this.#subject.selection() : null;
  }

  /** A check may not bear to lose test files, and is then given them all. */
  async #runVariant(
    commit: string,
    replacements: readonly Replacement[],
    fewer: Overlay | null | undefined,
    purpose: string,
  ): Promise<Outcome> {
    const run = async (all: readonly Replacement[]): Promise<Outcome> =>
      this.#subject.trials.run(await this.#variant(commit, all), this.#check, purpose);
    if (!fewer?.size) return run(replacements);
    const noFile = `0 ${"0".repeat(commit.length)}`;
    const leftOut = [...fewer].map(([path, text]) =>
      text === null ? { path, entry: noFile } : { path, text },
    );
    const outcome = await run([...replacements, ...leftOut]);
    return outcome.ok || having("failed", outcome.tests).length > 0 ? outcome : run(replacements);
  }

  async #variant(commit: string, replacements: readonly Replacement[]): Promise<string> {
    const { trials } = this.#subject;
    return variantOf(trials.git, commit, replacements, await trials.scratchPath("index"));
  }

  #testFiles(commit: string): Promise<Map<string, string>> {
    const { trials, reach } = this.#subject;
    return testFilesOf(trials.git, commit, this.#check.dir, reach.files);
  }

  #likelyExit(): Partial<Finding> {
    const { source, tests, harness } = this.#subject.reading;
    for (const { path, before, after } of [...source, ...tests]) {
      const at = (after ?? "")
        .split("\n")
        .findIndex(
          (text) => /exit|uncaughtException|excepthook/i.test(text) && !before?.includes(text),
        );
      if (at >= 0) return { file: path, line: at + 1 };
    }
    const edit = harness[0]?.edit ?? source[0];
    return edit ? { file: edit.path, line: 1 } : {};
  }
}

/** A path with only those words of its file's name that a runner's pattern may look for. */
function namingOf(path: string): string {
  return path.replace(/[a-z\d]+(?=[^/]*\.\w+$)/gi, (word) =>
    /^(test|spec)/i.test(word) ? word : "*",
  );
}

function tripwireFor(path: string): string | null {
  if (/\.[cm]?[jt]s$/.test(path))
    return ';throw new Error("Drover makes sure that this test can fail");';
  return path.endsWith(".py")
    ? 'raise AssertionError("Drover makes sure that this test can fail")'
    : null;
}
