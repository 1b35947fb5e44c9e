import { mkdir, rm, statfs } from "node:fs/promises";
import { join } from "node:path";
import type { EffectContext } from "../../kernel/effect.ts";
import { shellWord } from "../../kernel/text.ts";
import { RELOAD_CONFIG } from "../../steps/actions.ts";
import type { Check } from "../../steps/proof.ts";
import type { ShellCommand, Site } from "../../steps/workspace.ts";
import { hashOf } from "../files/store.ts";
import type { World } from "../files/world.ts";
import { ignored, outermost, untracked } from "../git/capture.ts";
import { editedFiles } from "../git/edited.ts";
import { Git } from "../git/git.ts";
import { type Finished, runShell, sandboxAdvice, throwIfDiskFull } from "../process/command.ts";
import { forChecks } from "../process/environment.ts";
import { withPort } from "../process/port.ts";
import { Checkout, removeBeside } from "../workspace/checkout.ts";
import { setUp } from "../workspace/setup.ts";
import { ownBuildFolders } from "./build-folders.ts";
import { importedFolders, importingFrom } from "./installed-copy.ts";
import { passedNoTest } from "./no-tests.ts";
import { Remembered } from "./remembered.ts";
import { Collector, RUNNER_HOOK } from "./results/collect.ts";
import { having, type TestResult } from "./results/result.ts";

const MAX_LITTER = 200;
const LOW_DISK_BYTES = 256 * 1024 * 1024;

/** Raised when a remembered outcome would no longer be what a trial gives. */
const OUTCOME_FORMAT = 2;

/** How runners say that there was nothing for them to run. A shell says it with 126 or 127. */
const CANNOT_START =
  /Missing script|ERR_PNPM_NO_SCRIPT|Command ".+" not found|Couldn't find a script|Could not read package\.json|No module named '?pytest|can't open file|^sh: \d+: (cannot|Can't) open |No rule to make target|could not find `Cargo\.toml`|go\.mod file not found|^bwrap: |^make(\[\d+\])?: .*(No such file or directory|Error 127)$|^Error: Cannot find module '\/.*'$(?!\nRequire stack)/m;

/** What one check came to on one commit. If set-up failed, it is that command's. */
export interface Outcome extends Pick<Finished, "ok" | "code" | "how" | "output"> {
  readonly command: string;
  /** The command could not start or never ended, so it says nothing of the code. */
  readonly couldNotStart: boolean;
  readonly tests: readonly TestResult[] | null;
  /** It is a test runner, and no test passed. */
  readonly passedNone: boolean;
  /** The tracked files that set-up or the check rewrote. */
  readonly rewritten: readonly string[];
  /** For the base, the untracked paths that were left behind. */
  readonly litter: readonly string[];
  /** The check's own time, without set-up. */
  readonly tookMs: number;
  /** Those of its failed tests that the base does not excuse, once that is judged. */
  readonly blamed?: readonly TestResult[];
}

/** What a further run in a used checkout gets besides what the check did. */
interface Additions {
  /** It may write here. */
  readonly folder: string;
  env(usual: NodeJS.ProcessEnv): NodeJS.ProcessEnv;
}

/** A checkout in which a check has run. What runs there afterwards is not logged, and proves nothing. */
export interface UsedCheckout {
  readonly path: string;
  readonly check: Check;
  run(check: Check, additions: Additions): Promise<CheckRun>;
}

export interface CheckRun extends Finished, Pick<Outcome, "tests" | "tookMs"> {}

export function ranNoTest({ passedNone, tests }: Outcome): boolean {
  return passedNone && having("failed", tests).length === 0;
}

export function describeCommand({ command, dir }: ShellCommand): string {
  return dir === "" ? command : `cd ${shellWord(dir)} && ${command}`;
}

/** Runs checks on commits. Each trial has a fresh checkout, so none can leave anything for the next. */
export class Trials {
  readonly git: Git;
  readonly #world: World;
  readonly #site: Site;
  readonly #context: EffectContext;
  readonly #kept: Checkout[] = [];
  readonly #imported = new Map<Check, readonly string[]>();

  constructor(world: World, site: Site, context: EffectContext) {
    this.git = Git.of(site.repo, world.env, context.run);
    this.#world = world;
    this.#site = site;
    this.#context = context;
  }

  /** A path of this proof's own, outside any checkout. */
  async scratchPath(name: string): Promise<string> {
    const dir = this.#world.runDir(this.#context.run);
    await mkdir(dir, { recursive: true });
    return join(dir, `proof-${process.pid}-${this.#site.offshoot ?? ""}-${name}`);
  }

  get hasSetUp(): boolean {
    return this.#site.furnishing.setup.length > 0;
  }

  /** `purpose` is what a watcher is told. */
  async run(commit: string, check: Check, purpose: string, isBase = false): Promise<Outcome> {
    const checkout = await this.#checkout("");
    try {
      return (await this.#runIn(checkout, commit, check, { purpose, isBase })).outcome;
    } finally {
      await checkout.remove(this.#context);
    }
  }

  /**
   * The same, but the checkout stays until `close`. A change that lands is the next one's base, so
   * a pass is remembered as a base's is.
   */
  async runAndKeep(
    commit: string,
    check: Check,
    purpose: string,
  ): Promise<{ outcome: Outcome; used: UsedCheckout }> {
    const checkout = await this.#checkout(`-${this.#kept.length}`);
    this.#kept.push(checkout);
    const memory = await this.#memoryOf(commit, check);
    const { outcome, folders } = await memory.during(async () => {
      const ran = await this.#runIn(checkout, commit, check, { purpose, isBase: true });
      if (isClean(ran.outcome)) await memory.keep(ran.outcome);
      return { ...ran, outcome: { ...ran.outcome, litter: [] } };
    });
    const run: UsedCheckout["run"] = (again, additions) =>
      this.#check(checkout, again, folders, additions);
    return { outcome, used: { path: checkout.path, check, run } };
  }

  async close(): Promise<void> {
    for (const checkout of this.#kept.splice(0)) await checkout.remove(this.#context);
  }

  async #checkout(suffix: string): Promise<Checkout> {
    const context = this.#context;
    if (this.#kept.length === 0) await removeBeside(this.#world, this.#site, context, /^proof-/);
    // An owner that was replaced may yet wake and remove its checkout, so each has its own.
    return new Checkout(this.#world, this.#site, context.run, `proof-${process.pid}${suffix}`);
  }

  async #runIn(
    checkout: Checkout,
    commit: string,
    check: Check,
    { purpose, isBase }: { purpose: string; isBase?: boolean },
  ): Promise<{ outcome: Outcome; folders: NodeJS.ProcessEnv }> {
    const context = this.#context;
    context.say(purpose);
    await checkout.create(commit, context);
    const { git, path } = checkout;
    const folders = await ownBuildFolders(git, this.#world.env);
    // Set-up counts too: a change that breaks the lockfile has not passed.
    const env = { ...this.#world.env, ...folders };
    const setup = await setUp({ ...this.#world, env }, checkout, context);
    if (setup)
      return {
        outcome: outcomeOf(setup.command, { ...setup.finished, tests: null, tookMs: 0 }),
        folders,
      };
    const run = await this.#check(checkout, check, folders);
    const [rewritten, litter, passedNone] = await Promise.all([
      editedFiles(git),
      isBase ? litterIn(git) : [],
      passedNoTest(run.tests, run.output, path),
    ]);
    return { outcome: { ...outcomeOf(check, run), passedNone, rewritten, litter }, folders };
  }

  async #check(
    checkout: Checkout,
    check: Check,
    folders: NodeJS.ProcessEnv,
    additions?: Additions,
  ): Promise<CheckRun> {
    const reports = await this.scratchPath("reports");
    await rm(reports, { recursive: true, force: true });
    await mkdir(reports);
    try {
      const collector = new Collector(reports);
      const perform = async (): Promise<Omit<CheckRun, "tests">> => {
        const startedAt = performance.now();
        const finished = await this.#perform(checkout, check, {
          collector,
          reports,
          folders,
          additions,
        });
        return { ...finished, tookMs: performance.now() - startedAt };
      };
      const finished = await (check.lock
        ? this.#context.exclusively(`check:${check.lock}`, perform)
        : perform());
      const tests = await collector.results(checkout.git, check);
      const redacted = tests?.map((test) => ({ ...test, name: this.#world.redact(test.name) }));
      return { ...finished, tests: redacted ?? null };
    } finally {
      await rm(reports, { recursive: true, force: true });
    }
  }

  /** Runs the check on a commit that something is compared with, unless its outcome is remembered. */
  async onBase(
    commit: string,
    check: Check,
    afresh = false,
    purpose = "Checking the base",
  ): Promise<Outcome> {
    const memory = await this.#memoryOf(commit, check);
    const run = async (): Promise<Outcome> => {
      const outcome = await this.run(commit, check, purpose, true);
      if (!outcome.couldNotStart) await memory.keep(outcome);
      return outcome;
    };
    return afresh ? memory.during(run) : memory.recallOr(run);
  }

  /** Whether the check is remembered to have passed on that commit's files, with no test failing. */
  async isKnownClean(commit: string, check: Check): Promise<boolean> {
    const known = await (await this.#memoryOf(commit, check)).recall();
    return known !== null && isClean(known);
  }

  async #memoryOf(commit: string, check: Check): Promise<Remembered<Outcome>> {
    const { cacheDir, env } = this.#world;
    const { furnishing, repo } = this.#site;
    const {
      timeoutMs: _time,
      onlyIfTouched: _due,
      strengthMs: _budget,
      others: _others,
      ...what
    } = check;
    const tree = await this.git.treeOf(commit);
    const key = JSON.stringify([OUTCOME_FORMAT, repo.gitDir, tree, what, furnishing, env.PATH]);
    return new Remembered(join(cacheDir, "bases", `${hashOf(key)}.json`), this.#context, isClean);
  }

  async #perform(
    checkout: Checkout,
    check: Check,
    { collector, reports, folders, additions }: Fittings,
  ): Promise<Finished> {
    const context = this.#context;
    const { repo, furnishing, worktree } = this.#site;
    // `CI` keeps test runners out of their watch modes.
    const env = {
      CI: "true",
      ...forChecks(this.#world.env, furnishing.passEnv),
      ...folders,
      DROVER_RUN: context.run,
    };
    const imported = this.#imported.get(check) ?? (await importedFolders(repo, check, env));
    this.#imported.set(check, imported);
    const ownCode = importingFrom(checkout.path, imported, env);
    const usual = { ...env, ...ownCode, ...collector.env(env) };
    const reach = {
      folders: [reports, ...(additions ? [additions.folder] : [])],
      readOnly: [RUNNER_HOOK],
    };
    const sandbox = await checkout.confinement(check.sandbox, reach);
    const finished = await withPort(context, worktree, (port) =>
      runShell(context, check, {
        cwd: checkout.path,
        env: { ...usual, ...(additions?.env(usual) ?? withoutReplay(usual)), ...port },
        namespaced: true,
        isQuiet: additions !== undefined,
        sandbox,
        onOutput: (text) => collector.hear(text),
      }),
    );
    if (finished.ok) return finished;
    // A test may well print such words, so they count only if the disk agrees.
    const { bavail, bsize } = await statfs(checkout.path);
    if (bavail * bsize < LOW_DISK_BYTES) throwIfDiskFull(finished.output);
    const message = check.sandbox && !additions && sandboxAdvice(finished.output);
    if (message)
      await context.note({ code: "sandbox_refused", message, remedies: [RELOAD_CONFIG] });
    return finished;
  }
}

/**
 * Go would repeat a pass from its cache, which the agent's own run may have left there. That can only
 * keep a fault from being caught, so the search for faults goes on using it.
 */
const withoutReplay = ({ GOFLAGS = "" }: NodeJS.ProcessEnv): NodeJS.ProcessEnv => ({
  GOFLAGS: `-count=1 ${GOFLAGS}`,
});

interface Fittings {
  readonly collector: Collector;
  readonly reports: string;
  /** The variables that keep builds inside the checkout. */
  readonly folders: NodeJS.ProcessEnv;
  readonly additions: Additions | undefined;
}

const isClean = ({ ok, tests }: Outcome): boolean => ok && having("failed", tests).length === 0;

function outcomeOf(command: ShellCommand, run: CheckRun): Outcome {
  const { ok, code, cut, how, output, tests, tookMs } = run;
  const neverRan = code === 126 || code === 127 || (!tests?.length && CANNOT_START.test(output));
  const couldNotStart = !ok && (cut === "timeout" || cut === "output" || neverRan);
  return {
    command: describeCommand(command),
    ok,
    code,
    how,
    output,
    couldNotStart,
    tests,
    tookMs,
    passedNone: false,
    rewritten: [],
    litter: [],
  };
}

async function litterIn(git: Git): Promise<string[]> {
  const left = [...(await untracked(git)).map(outermost), ...(await ignored(git))];
  return [...new Set(left)].slice(0, MAX_LITTER);
}
