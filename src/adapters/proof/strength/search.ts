import { posix } from "node:path";
import { count } from "../../../kernel/text.ts";
import { NO_OTHER_VALUE } from "../languages/faults.ts";
import { except, having, SEPARATOR, type TestResult } from "../results/result.ts";
import type { Overlay } from "../selection.ts";
import type { CheckRun } from "../trial.ts";
import type { Fault } from "./fault.ts";
import type { Plan } from "./plan.ts";

// Looks for a test that notices each fault, among few tests first and among more only if need be.

/** With tests that take less than this, picking among them costs more than it saves. */
export const QUICK_MS = 1500;

const DOES_NOT_BUILD =
  /\b(Syntax|Indentation)Error\b|\berror (TS|CS)\d+|^error(\[E\d+\]|: could not compile)|\[(build|setup) failed\]|:\d+:(\d+:)? (fatal )?error:|undefined reference|COMPILATION ERROR|Compilation failed|syntax error|Transform failed/m;

/** What undoing half of a rename does in a language that has no compiler to refuse it. */
const NAME_IS_MISSING =
  /\b(ReferenceError|NameError|UnboundLocalError|ImportError|ModuleNotFoundError|NoMethodError|LoadError)\b|is not a (function|constructor)|has no attribute|Cannot find module|command not found|: not found$|unexpected keyword argument|positional argument/m;

const CRASHES = /\b(Type|Attribute|Index|Key|Range|Value)Error\b|^panic: |\bpanicked at\b/m;

const ASSERTION_FAILS =
  /AssertionError|^E +assert |DID NOT RAISE|\bassertion\b.* failed|\bexpect\(received\)/m;

export type BenchRun = Pick<CheckRun, "ok" | "cut" | "output" | "tests" | "tookMs">;

/** By probe, the test files or the packages that ran it. An empty name is one that is not known. */
export type Coverage = ReadonlyMap<number, readonly string[]>;

export interface Bench {
  readonly probeFolder: string;
  run(overlay: Overlay, limitMs: number): Promise<BenchRun>;
  /** What the probes have told since this was last asked. */
  takeCoverage(): Promise<Coverage>;
}

/** Some of a check's tests. */
export interface TestSet {
  /** Completes "There was time to try only". Null is all of the tests. */
  readonly words: string | null;
  overlay(): Promise<Overlay>;
  /** The files that `narrowed` can pick among. */
  readonly files: readonly string[];
  narrowed(files: readonly string[]): Promise<Overlay>;
  /** It is known to take this long. */
  readonly takesMs: number;
}

/**
 * `crashes` was noticed only by tests that assert nothing. `void` shows nothing either way: it does
 * not build, or never ends.
 */
export interface Result {
  readonly is: "caught" | "missed" | "unreached" | "crashes" | "void";
  readonly among: TestSet["words"];
}

export type Doubt = "asserts nothing" | "may not assert";

interface Terms {
  readonly plan: Plan;
  readonly bench: Bench;
  /** The check's run on the change as it is. */
  readonly whole: Pick<BenchRun, "ok" | "tests">;
  /** By title, the change's tests that have no plain assertion of their own. */
  readonly doubts: ReadonlyMap<string, Doubt>;
  /** Shared by the checks. A fault that is not here was not tried. */
  readonly results: Map<Fault, Result>;
  leftMs(): number;
  say(text: string): void;
}

/** A set of tests that pass on the change as it is. */
interface Control {
  readonly overlay: Overlay;
  readonly run: BenchRun;
}

export class Search {
  /** Some test loaded or ran a changed file. */
  sawProbe = false;
  ranOutOfTime = false;
  readonly #terms: Terms;

  constructor(terms: Terms) {
    this.#terms = terms;
  }

  async among(set: TestSet): Promise<void> {
    const { plan, bench, results, say } = this.#terms;
    const due = plan.faults.filter((it) => !/^(caught|void)$/.test(results.get(it)?.is ?? ""));
    if (due.length === 0 || !this.#hasTime(set.takesMs)) return;
    say("Finding which tests run the changed code");
    const overlay = await set.overlay();
    const probed = plan.probed(bench.probeFolder);
    let control = await this.#control(overlay, probed);
    const seen = await bench.takeCoverage();
    const coverage = control ? seen : null;
    if (probed.size > 0) control ??= await this.#control(overlay);
    if (!control) return;
    this.sawProbe ||= seen.size > 0;

    const runnersOf = ({ probes }: Fault): readonly string[] =>
      coverage && probes.length > 0 ? probes.flatMap((id) => coverage.get(id) ?? []) : [""];
    const reached = due.filter((it) => runnersOf(it).length > 0);
    for (const fault of due)
      if (!reached.includes(fault) && (results.get(fault)?.is ?? "unreached") === "unreached")
        results.set(fault, { is: "unreached", among: set.words });
    // What an earlier set never ran may well be caught by this one.
    for (const fault of reached) if (results.get(fault)?.is === "unreached") results.delete(fault);
    if (reached.length === 0) return;

    const files = filesOf(new Set(reached.flatMap(runnersOf)), set.files);
    if (files && files.length < set.files.length && control.run.tookMs > QUICK_MS)
      control = (await this.#control(await set.narrowed(files))) ?? control;
    await this.#tryAll(reached, control, set);
  }

  async #tryAll(faults: readonly Fault[], control: Control, set: TestSet): Promise<void> {
    const { bench, results, say, leftMs } = this.#terms;
    const caught: Fault[] = [];
    const patienceMs = control.run.tookMs * 2 + 3000;
    let usualMs = control.run.tookMs;
    say(`Breaking the change on purpose in ${count(faults.length, "way")}, to see if tests notice`);
    for (const fault of faults) {
      const text = await fault.text();
      if (text === null) {
        results.set(fault, { is: "void", among: set.words });
        continue;
      }
      // The tests are run once more at the end.
      if (!this.#hasTime(usualMs * 2)) break;
      const limitMs = Math.min(patienceMs, leftMs() - usualMs);
      const broken = new Map([...control.overlay, [fault.file, text + fault.original]]);
      const run = await bench.run(broken, limitMs);
      if (run.cut && limitMs < patienceMs) {
        this.ranOutOfTime = true;
        break;
      }
      const is = this.#judge(fault, run, control.run);
      if (is === "caught") caught.push(fault);
      else results.set(fault, { is, among: set.words });
      if (is !== "void") usualMs = run.tookMs;
    }
    if (caught.length === 0) return;
    // If the tests now fail by themselves, as on what a fault left behind, their failures show nothing.
    const again = await bench.run(control.overlay, patienceMs);
    const isSteady = this.#isSound(again) && newFailures(again, control.run).length === 0;
    for (const fault of caught)
      if (isSteady) results.set(fault, { is: "caught", among: set.words });
      else results.delete(fault);
  }

  #judge(fault: Fault, run: BenchRun, control: BenchRun): Result["is"] {
    if (run.cut || run.output.includes(NO_OTHER_VALUE)) return "void";
    const failures = newFailures(run, control);
    const passed = (it: BenchRun): number => having("passed", it.tests).length;
    // A check can fail for what is no test, such as too little coverage.
    const ranAll = control.tests ? passed(run) >= passed(control) : run.ok;
    if (failures.length === 0 && (ranAll || run.ok)) return "missed";
    if (fault.undoes && NAME_IS_MISSING.test(run.output)) return "void";
    const named = failures.filter(isOneTest);
    if (named.length === 0) {
      const neverBegan = control.tests !== null && run.tests === null;
      return neverBegan || DOES_NOT_BUILD.test(run.output) ? "void" : "caught";
    }
    const isCrash = CRASHES.test(run.output) && !ASSERTION_FAILS.test(run.output);
    const onlyCrash = (it: TestResult): boolean => {
      const doubt = this.#doubtOf(it);
      return doubt === "asserts nothing" || (doubt !== undefined && isCrash);
    };
    return named.every(onlyCrash) ? "crashes" : "caught";
  }

  #doubtOf({ name }: TestResult): Doubt | undefined {
    const leaf = name.split(SEPARATOR).at(-1) ?? name;
    const title = leaf.replace(/^(\w+::)+|(?<=^\w+)(\[.*\]| \([\w.]+\)|\/.*)$/g, "");
    return this.#terms.doubts.get(leaf) ?? this.#terms.doubts.get(title);
  }

  async #control(overlay: Overlay, probed: Overlay = new Map()): Promise<Control | null> {
    const { bench, leftMs } = this.#terms;
    if (!this.#hasTime(0)) return null;
    const run = await bench.run(new Map([...overlay, ...probed]), leftMs());
    this.ranOutOfTime ||= run.cut !== null;
    return this.#isSound(run) ? { overlay, run } : null;
  }

  #isSound(run: BenchRun): boolean {
    const { whole } = this.#terms;
    if (run.cut) return false;
    if (whole.tests === null) return run.ok;
    return having("passed", run.tests).length > 0 && newFailures(run, whole).length === 0;
  }

  #hasTime(neededMs: number): boolean {
    const has = this.#terms.leftMs() > neededMs;
    this.ranOutOfTime ||= !has;
    return has;
  }
}

function newFailures(run: BenchRun, other: Pick<BenchRun, "tests">): TestResult[] {
  return except(having("failed", run.tests), having("failed", other.tests));
}

/** Not a file or a package that failed as a whole. unittest marks each of its failures as one. */
function isOneTest({ whole, name }: TestResult): boolean {
  return !whole || /^test\w* \(/.test(name);
}

/** The files that these runners stand for, or null if one of them is not known. */
function filesOf(runners: ReadonlySet<string>, files: readonly string[]): string[] | null {
  const matches = [...runners].map((runner) =>
    files.filter((file) => `/${file}`.endsWith(`/${runner}`) || posix.dirname(file) === runner),
  );
  return matches.some((it) => it.length === 0) ? null : [...new Set(matches.flat())];
}
