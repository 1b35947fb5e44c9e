import { existsSync, statfsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { DroverError, diskFull } from "../../kernel/errors.ts";
import type { Repository } from "../../steps/workspace.ts";
import { throwIfDiskFull } from "../process/command.ts";
import { childEnv } from "../process/environment.ts";
import { launch } from "../process/launcher.ts";
import { lastLines } from "../process/output.ts";
import { tagName } from "../process/tags.ts";

/** Drover's own bookkeeping depends on none of the user's hooks, monitors or background jobs. */
const BOOKKEEPING = [
  "core.hooksPath=/dev/null",
  "core.fsmonitor=false",
  "core.splitIndex=false",
  "core.safecrlf=false",
  "core.fsync=loose-object,reference",
  "core.quotePath=false",
  "submodule.recurse=false",
  "gc.auto=0",
].flatMap((setting) => ["-c", setting]);

const TIMEOUT_MS = 3_600_000;
const FEW_BLOCKS = 256;

/** A commit's tree never changes, and a run asks for the same few again and again. */
const TREES = new Map<string, string>();
const MAX_TREES = 1000;

export const isObjectId = (text: string): boolean => /^([0-9a-f]{40}|[0-9a-f]{64})$/.test(text);

function rememberTree(commit: string, tree: string): void {
  if (TREES.size >= MAX_TREES) TREES.clear();
  if (isObjectId(commit) && isObjectId(tree)) TREES.set(commit, tree);
}

export const DROVER_IDENTITY = {
  GIT_AUTHOR_NAME: "Drover",
  GIT_AUTHOR_EMAIL: "drover@localhost",
  GIT_COMMITTER_NAME: "Drover",
  GIT_COMMITTER_EMAIL: "drover@localhost",
};

/** How the message of each snapshot's commit begins. */
export const SNAPSHOT_SUBJECT = "Snapshot at ";

interface Output {
  readonly ok: boolean;
  readonly stdout: string;
  readonly stderr: string;
}

interface Launch {
  readonly signal?: AbortSignal;
  /** The words that go before `git`. */
  readonly prefix?: readonly string[];
}

/** Local git commands in one folder, with a fixed locale and no prompts. */
export class Git {
  readonly cwd: string;
  readonly env: NodeJS.ProcessEnv;

  readonly #launch: Launch;

  private constructor(cwd: string, env: NodeJS.ProcessEnv, launch: Launch = {}) {
    this.#launch = launch;
    this.cwd = cwd;
    this.env = env;
  }

  /** With `run`, a command that outlives a crash is ended when that run is adopted. */
  static at(cwd: string, env: NodeJS.ProcessEnv, run?: string): Git {
    const fixed = {
      LC_ALL: "C",
      GIT_TERMINAL_PROMPT: "0",
      GIT_OPTIONAL_LOCKS: "0",
      GIT_NO_REPLACE_OBJECTS: "1",
    };
    return new Git(cwd, { ...childEnv(env), ...fixed, ...(run && { [tagName(run)]: "git" }) });
  }

  /** In the user's repository, even once the checkout that a run began in has been removed. */
  static of(repo: Repository, env: NodeJS.ProcessEnv, run?: string): Git {
    return Git.at(checkoutOf(repo), env, run);
  }

  in(cwd: string): Git {
    return new Git(cwd, this.env, this.#launch);
  }

  with(env: NodeJS.ProcessEnv): Git {
    return new Git(this.cwd, { ...this.env, ...env }, this.#launch);
  }

  /** For commands that can run a filter or reach the network, and so take long. */
  until(signal: AbortSignal): Git {
    return new Git(this.cwd, this.env, { ...this.#launch, signal });
  }

  /** Started by another program, such as a sandbox. */
  through(prefix: readonly string[]): Git {
    return new Git(this.cwd, this.env, { ...this.#launch, prefix });
  }

  /** Gives stdout without its last newline. */
  async run(args: readonly string[], stdin?: string): Promise<string> {
    const { ok, stdout, stderr } = await this.attempt(args, stdin);
    if (ok) return stdout;
    const message = `\`git ${args.find((arg) => /^[a-z-]+$/.test(arg) && arg !== "-c")}\` failed in ${this.cwd}:\n${lastLines(stderr)}\nPut that right, then try again.`;
    throw new DroverError("git_failed", message);
  }

  /** For a question that git answers by failing. Gives null then. */
  async ask(args: readonly string[]): Promise<string | null> {
    const { ok, stdout } = await this.attempt(args);
    return ok ? stdout : null;
  }

  /** For a command that was given `-z`. */
  async list(args: readonly string[]): Promise<string[]> {
    return (await this.run(args)).split("\0").filter(Boolean);
  }

  commitOf(revision: string): Promise<string | null> {
    return this.ask([
      "rev-parse",
      "--verify",
      "--quiet",
      "--end-of-options",
      `${revision}^{commit}`,
    ]);
  }

  /** It does not show that this repository has the commit, as `commitOf` does. */
  async treeOf(commit: string): Promise<string> {
    const tree = TREES.get(commit) ?? (await this.run(["rev-parse", `${commit}^{tree}`]));
    rememberTree(commit, tree);
    return tree;
  }

  /** Between two commits or trees. A moved file is there under both its names. */
  changedPaths(from: string, to: string): Promise<string[]> {
    return this.list(["diff-tree", "-r", "--name-only", "-z", from, to]);
  }

  /** The folder that has its HEAD and its index. */
  async ownDir(): Promise<string> {
    return this.env.GIT_DIR ?? this.run(["rev-parse", "--absolute-git-dir"]);
  }

  /** Stores a tree under one of Drover's refs, unsigned and under Drover's name. */
  async keep(
    ref: string,
    what: { tree: string; parents: readonly string[]; message: string },
  ): Promise<string> {
    const parents = [...new Set(what.parents)].flatMap((parent) => ["-p", parent]);
    const args = ["commit-tree", "--no-gpg-sign", ...parents, "-m", what.message, what.tree];
    const commit = await this.with(DROVER_IDENTITY).run(args);
    await this.run(["update-ref", ref, commit]);
    rememberTree(commit, what.tree);
    return commit;
  }

  /** For a command whose failure has output of its own to read. */
  async attempt(args: readonly string[], stdin?: string): Promise<Output> {
    const { cwd, env } = this;
    const { signal, prefix = [] } = this.#launch;
    const argv = [...prefix, "git", ...BOOKKEEPING, ...args];
    const ended = await launch({ argv, cwd, env, stdin, signal, timeoutMs: TIMEOUT_MS });
    if (ended === "unstarted") throw cannotStart(cwd);
    // A command that Ctrl-C reached has not answered "no".
    if (ended === "killed") throw killed(cwd);
    const { code, stdout, stderr } = ended;
    const output = { ok: code === 0, stdout: stdout.replace(/\n$/, ""), stderr };
    if (output.ok) return output;
    throwIfDiskFull(output.stderr);
    // Git does not always say why it could not write.
    if (/\bwrite\b/.test(output.stderr) && statfsSync(cwd).bavail < FEW_BLOCKS)
      throw diskFull(output.stderr);
    return output;
  }
}

function killed(cwd: string): DroverError {
  const message = `git was stopped in ${cwd}, by a signal or for running over an hour. A filter or a remote may be hanging. Try again.`;
  return new DroverError("git_killed", message);
}

function cannotStart(cwd: string): DroverError {
  return existsSync(cwd)
    ? new DroverError(
        "git_missing",
        "git is not installed, or not on PATH. Install git 2.38 or later.",
      )
    : new DroverError("folder_missing", `The folder ${cwd} is gone. Put it back, then try again.`);
}

/**
 * The user's checkout. If that was a linked worktree and is gone, it is their main one, or for a
 * bare repository git's folder.
 */
export function checkoutOf({ root, gitDir }: Repository): string {
  if (existsSync(join(root, ".git")) || !existsSync(gitDir)) return root;
  return basename(gitDir) === ".git" ? dirname(gitDir) : gitDir;
}

/** That checkout, and the main one too if that is a linked worktree. */
export function checkoutsOf(repo: Repository): string[] {
  const main = basename(repo.gitDir) === ".git" ? [dirname(repo.gitDir)] : [];
  return [...new Set([checkoutOf(repo), ...main])];
}

/** Everything that Drover keeps for a run lives under `refs/drover/<run>/`. */
export function runRef(run: string, name: string): string {
  return `refs/drover/${run}/${name}`;
}

/** Git's own locks fail rather than wait, so changes to what worktrees share take this one. */
export function repositoryLock({ gitDir }: { gitDir: string }): string {
  return `git:${gitDir}`;
}
