import { effectKind } from "../kernel/effect.ts";
import { type Remedy, remedy } from "../kernel/remedy.ts";
import { count, some } from "../kernel/text.ts";
import { RELOAD_CONFIG } from "./actions.ts";
import type { BlobHash } from "./context/prompt.ts";
import type { Finding, JudgedFinding } from "./finding.ts";
import { type Strength, unmeasured } from "./strength.ts";
import { describeCommands, type Sandbox, type ShellCommand, type Site } from "./workspace.ts";

export interface Check extends ShellCommand {
  /** Run it only for a commit that differs from the base under `dir`. */
  readonly onlyIfTouched: boolean;
  /** Absent or null, it runs unconfined. */
  readonly sandbox?: Sandbox | null;
  /** Checks that name the same lock run one at a time, in every repository. */
  readonly lock?: string | null;
  /** Patterns of the JUnit XML files that it writes, besides the usual places. */
  readonly reports?: readonly string[];
  /**
   * It is meant to fail until the work is done, and may need the tests that the work adds. So neither
   * the base nor chance excuses a failure.
   */
  readonly isGoal?: boolean;
  /** Commands that must pass after it, such as a linter, unless they fail on the base too. */
  readonly others?: readonly string[];
  /** The time that measuring strength may take. Absent, it follows from the time that the check takes. */
  readonly strengthMs?: number;
}

export function describeChecks(checks: readonly Check[]): string {
  const others = checks.flatMap((it) => it.others ?? []);
  const rest = others.length > 0 ? `; and, where the base passes them, ${others.join(", ")}` : "";
  return describeCommands(checks) + rest;
}

/** `held` passes, but a person must look at its findings. `unchecked` had no check to run. */
export type Verdict = "proven" | "held" | "failed" | "unchecked";

export function countFindings(findings: readonly Finding[] = []): number {
  return findings.reduce((total, { unlisted }) => total + (unlisted?.count ?? 1), 0);
}

/** What makes two findings the same. It has no line, which a newer base moves. */
export function findingKey({ code, file, message, unlisted }: Finding): string {
  return JSON.stringify([code, file, unlisted?.digest ?? message]);
}

/** The first few in words, and how many that leaves out. */
export function describeFindings(findings: readonly Finding[], most: number): string[] {
  const rest = countFindings(findings.slice(most));
  const more = rest > 0 ? [`And ${count(rest, "more finding")}.`] : [];
  return [...findings.slice(0, most).map(describeFinding), ...more];
}

/** What the runner told of single tests. The lists hold names, and at most 50. */
export interface TestFacts {
  readonly passed: number;
  readonly failed: number;
  readonly skipped: number;
  /** Tests that the base does not have. */
  readonly added: number;
  readonly addedFailingOnBase: number;
  /** These fail on the base too, so the change is not blamed for them. */
  readonly alreadyFailing: readonly string[];
  /** These failed, and then passed twice on the same code. */
  readonly flaky: readonly string[];
}

export interface Proof {
  readonly commit: string;
  readonly tree: string;
  readonly verdict: Verdict;
  /** The commands that were run, in order. */
  readonly ran: readonly string[];
  readonly failure: ProofFailure | null;
  /** For a baseline, the untracked paths that running the check leaves behind. */
  readonly litter: readonly string[];
  /** Absent if there are none. */
  readonly findings?: readonly Finding[];
  /** Absent if only the exit code could be read. */
  readonly tests?: TestFacts;
  /** Absent unless it was asked for. */
  readonly strength?: Strength;
  /** For a baseline that ran no test, although the project has some. */
  readonly missesTests?: true;
  /** For a baseline that failed, the user's files of variables that its checkout did not get. */
  readonly uncopied?: readonly string[];
  /** It was made while earlier changes were still to land, on the files that this commit came to have. */
  readonly ahead?: true;
}

export interface ProofFailure {
  readonly command: string;
  /** Such as "exited 1". */
  readonly how: string;
  /** The command could not start or never ended, so it says nothing of the code. */
  readonly couldNotStart: boolean;
  /** The tests that failed and why, or else the end of the output. */
  readonly lastLines: string;
  readonly output: BlobHash;
}

/** Runs the checks on one commit, in clean checkouts that no agent has had, and judges the result. */
export const prove = effectKind<
  {
    readonly site: Site;
    readonly checks: readonly Check[];
    readonly commit: string;
    /** What it would land on, and is compared with. Null takes a baseline, which runs every check. */
    readonly base: string | null;
    /** It is a person's branch, which is compared with where its history leaves the base's. */
    readonly isBranch?: boolean;
    /** A baseline is taken again even if an earlier one is remembered. */
    readonly afresh?: boolean;
    /** What holds the changes that the base carries. It holds this one too. */
    readonly inherited?: readonly Finding[];
    /** What a watcher is told, where a baseline is taken of something other than the base. */
    readonly purpose?: string;
    /** What was asked for. A failing test that it asks to have fixed is not excused. */
    readonly request?: BlobHash;
    /** Also find out whether the tests notice when the changed code is broken. */
    readonly measuresStrength?: boolean;
    /** A merge waits for it, so a queue may have made it ahead. */
    readonly isForMerge?: boolean;
  },
  Proof
>("proof");

/** A proof as a run's JSON gives it. Scripts read it, so it only ever gains fields. */
export interface ProofFacts {
  readonly commit: string;
  readonly verdict: Verdict;
  readonly checks: readonly string[];
  readonly findings: readonly JudgedFinding[];
  readonly tests: TestFacts | null;
  readonly strength: Strength;
  /** What the author said when it was shown the gaps. Absent if it never was, or gave no answer. */
  readonly gapsAnswer?: string;
}

const ONLY_CHECKED = unmeasured("This proof only ran the check.");

/** A summary that an older build stored has a proof with no strength. */
export function withStrength<Facts extends Partial<ProofFacts>>(facts: Facts): Facts {
  return { ...facts, strength: facts.strength ?? ONLY_CHECKED };
}

export function proofFacts(proof: Proof): ProofFacts {
  const { commit, verdict, ran, failure, findings = [], tests = null } = proof;
  const message = failure && `\`${failure.command}\` ${failure.how}.\n${failure.lastLines}`;
  const failed: Finding[] = message
    ? [{ code: "check_failed", message, file: null, line: null }]
    : [];
  const { strength = ONLY_CHECKED } = proof;
  return { commit, verdict, checks: ran, findings: [...failed, ...findings], tests, strength };
}

export function describeProof({ verdict, ran, failure, findings = [], tests }: Proof): string {
  if (failure) return `\`${failure.command}\` ${failure.how}`;
  const held = verdict === "held" ? `, with ${count(countFindings(findings), "finding")}` : "";
  if (ran.length === 0) return `no check covers it, so nothing was run${held}`;
  const old = tests?.alreadyFailing.length
    ? `, but for ${count(tests.failed, "test")} that the base fails too`
    : "";
  const passed = `${ran.map((command) => `\`${command}\``).join(", ")} passed${old}`;
  return passed + held;
}

/** What a passing run showed of single tests, a sentence each. */
export function describeTests(tests: TestFacts): string[] {
  const { passed, skipped, added, addedFailingOnBase, alreadyFailing, flaky } = tests;
  const facts = [
    `${count(passed, "test")} passed${skipped > 0 ? `, and ${skipped} skipped` : ""}.`,
    added > 0 &&
      `New: ${added}${addedFailingOnBase > 0 ? `, with ${addedFailingOnBase} failing without the change` : ""}.`,
    alreadyFailing.length > 0 && `Failing on the base too: ${some(alreadyFailing)}.`,
    flaky.length > 0 && `Flaky: ${some(flaky)}.`,
  ];
  return facts.flatMap((fact) => fact || []);
}

export function describeFailingBase({ tests }: Proof): string {
  return tests && tests.passed > 0 && tests.alreadyFailing.length > 0
    ? `These tests already fail on the base, and count against the change only if it was asked to fix them: ${some(tests.alreadyFailing)}.`
    : "The check already fails on the base. The change must still leave it passing.";
}

/** Says that a failure may be for want of the user's files, and how to have them copied. */
export function describeUncopied(
  files: readonly string[],
  { copy }: Pick<Site["furnishing"], "copy">,
): { message: string; remedies: Remedy[] } {
  const value = JSON.stringify([...copy, ...files]);
  return {
    message: `Your checkout has ${some(files)}, which Drover does not copy unless asked, because agents could then read it. If that is the cause, add it to \`worktree.copy\`, and resume with the config read again.`,
    remedies: [
      remedy("Have those files copied", "set_config", { key: "worktree.copy", value }),
      RELOAD_CONFIG,
    ],
  };
}

/** A finding or a gap after its place, with the reviewer's judgement on a line of its own. */
export function describeFinding(finding: Omit<JudgedFinding, "code">): string {
  const { file, line, message, judgement } = finding;
  const place = file === null ? "" : `${file}${line === null ? "" : `:${line}`}: `;
  return `${place}${message}${judgement ? `\n${judgement.message}` : ""}`;
}
