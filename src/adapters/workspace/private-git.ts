import { existsSync, lstatSync } from "node:fs";
import { cp, mkdir, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Repository } from "../../steps/workspace.ts";
import { readText } from "../files/durable.ts";
import { fetchCommit } from "../git/brought.ts";
import { copyIndex } from "../git/capture.ts";
import { DROVER_IDENTITY, type Git } from "../git/git.ts";
import { privateConfig } from "./private-config.ts";

/** Where git-crypt and transcrypt keep what their filters need. */
export const FILTER_STATE = ["git-crypt", "crypt"];

/** Copies, because a link would let an edit through to the user's own. */
const COPIED = ["hooks", "info/exclude", "info/attributes", ...FILTER_STATE];

/** What an operation that was left half done leaves behind. */
const UNFINISHED = [
  ...["rebase-merge", "rebase-apply", "sequencer", "MERGE_HEAD", "MERGE_MODE", "MERGE_MSG"],
  ...["CHERRY_PICK_HEAD", "REVERT_HEAD", "index.lock", "HEAD.lock"],
];

/** The refs that were last lent, which tells them from any that were made here and then packed. */
const LENT = "drover-lent";

/** As a line of `packed-refs` has it. */
const FORMAT = "--format=%(objectname) %(refname)";

interface Head {
  readonly commit: string;
  /** Null if it is detached. */
  readonly branch: string | null;
}

/**
 * The `.git` in a checkout, which agents, hooks and people use. It reads the user's objects and has
 * copies of their refs and settings, so nothing that is done in it reaches their repository.
 *
 * Its config can name commands and anyone may have written it, so Drover never has it read
 * or write the checkout's files.
 */
export class PrivateGit {
  readonly dir: string;
  readonly #git: Git;
  readonly #repo: Repository;
  readonly #repoGit: Git;

  constructor(checkout: string, repo: Repository, repoGit: Git) {
    this.dir = join(checkout, ".git");
    this.#git = repoGit.in(checkout).with({ GIT_DIR: this.dir });
    this.#repo = repo;
    this.#repoGit = repoGit;
  }

  async exists(): Promise<boolean> {
    if (!lstatSync(this.dir, { throwIfNoEntry: false })?.isDirectory()) return false;
    return (await this.#read("objects/info/alternates")) === this.#alternates;
  }

  /** It has no HEAD until `moveHead`. */
  async create(): Promise<void> {
    await rm(this.dir, { recursive: true, force: true });
    await mkdir(join(this.dir, "refs"), { recursive: true });
    const copies = COPIED.filter((name) => existsSync(join(this.#repo.gitDir, name))).map((name) =>
      copyWhatIsThere(join(this.#repo.gitDir, name), join(this.dir, name)),
    );
    await Promise.all([this.resetConfig(), this.borrowRefs(), ...copies]);
    await this.#write("objects/info/alternates", this.#alternates);
  }

  async resetConfig(): Promise<void> {
    await this.#write("config", await privateConfig(this.#repoGit));
  }

  /**
   * Brings its copy of the user's refs up to date. A ref that they have deleted must go, since their
   * `git gc` would leave it pointing at nothing. Refs that were made here stay.
   */
  async borrowRefs(): Promise<void> {
    const kinds = ["refs/heads", "refs/remotes", "refs/tags"];
    const lent = await this.#repoGit.run(["for-each-ref", FORMAT, ...kinds]);
    const before = await this.#read(LENT);
    if (lent === before) return;
    const wasLent = new Set(linesOf(before));
    const own = linesOf(await this.#read("packed-refs")).filter(
      (line) => !/^[#^]/.test(line) && !wasLent.has(line),
    );
    const byName = new Map([...linesOf(lent), ...own].map((line) => [line.split(" ")[1], line]));
    await this.#write("packed-refs", [...byName.values()].map((line) => `${line}\n`).join(""));
    await this.#write(LENT, lent);
    const shallow = await readText(join(this.#repo.gitDir, "shallow"));
    if (shallow) await this.#write("shallow", shallow);
  }

  /** Drops any rebase or merge that was left half done. */
  async moveHead({ commit, branch }: Head, index: string): Promise<void> {
    for (const name of UNFINISHED) await rm(join(this.dir, name), { recursive: true, force: true });
    if (branch) await this.setBranch(branch, commit);
    await this.#write("HEAD", branch ? `ref: refs/heads/${branch}\n` : `${commit}\n`);
    await this.setIndex(index);
  }

  async setBranch(branch: string, commit: string): Promise<void> {
    await rm(join(this.dir, `refs/heads/${branch}.lock`), { force: true });
    await this.#write(`refs/heads/${branch}`, `${commit}\n`);
  }

  setIndex(from: string): Promise<void> {
    return copyIndex(from, join(this.dir, "index"));
  }

  /** The commit may exist only here, until `share`. Null if HEAD names none. */
  async head(): Promise<Head | null> {
    const told = await this.#git.ask(["rev-parse", "HEAD", "--symbolic-full-name", "HEAD", "--"]);
    const [commit, name = ""] = told?.split("\n") ?? [];
    return commit ? { commit, branch: /^refs\/heads\/(.+)/.exec(name)?.[1] ?? null } : null;
  }

  async lastCommit(): Promise<{ tree: string; message: string }> {
    const text = await this.#git.run(["cat-file", "commit", "HEAD"]);
    const [, tree = "", message = ""] = /^tree (\w+)\n.*?\n\n(.*)$/s.exec(text) ?? [];
    return { tree, message: `${message}\n` };
  }

  /** What is staged, as a commit on HEAD. Null while there are conflicts. */
  async staged(confined: Git): Promise<{ commit: string; tree: string } | null> {
    // This writes the index, which can run a filter.
    const tree = await confined.with({ GIT_DIR: this.dir }).ask(["write-tree"]);
    if (tree === null) return null;
    const args = ["commit-tree", "--no-gpg-sign", "-p", "HEAD", "-m", "What was staged", tree];
    const commit = await this.#git.with(DROVER_IDENTITY).ask(args);
    return commit ? { commit, tree } : null;
  }

  /** The commits of a rebase that has stopped, of its stashes, and of the refs that were made here. */
  async otherCommits(): Promise<string[]> {
    await this.borrowRefs();
    const lent = new Set(linesOf(await this.#read(LENT)));
    const refs = linesOf(await this.#git.run(["for-each-ref", FORMAT, "refs/heads", "refs/tags"]))
      .filter((line) => !lent.has(line))
      .map((line) => line.split(" ")[1] ?? "");
    const tips = await Promise.all(refs.map((ref) => this.#git.commitOf(ref)));
    const stashes = await this.#git.ask(["rev-list", "--walk-reflogs", "refs/stash", "--"]);
    const rebased = await Promise.all(
      ["rebase-merge", "rebase-apply"].map((dir) => this.#read(`${dir}/orig-head`)),
    );
    return [...new Set([...rebased, stashes, ...tips].flatMap(linesOf))];
  }

  /** Copies a commit into the user's repository, where no ref holds it until the caller sets one. */
  async share(commit: string): Promise<void> {
    if (!(await fetchCommit(this.#repoGit, this.#git, commit))) return;
    const lfs = join(this.dir, "lfs", "objects");
    if (existsSync(lfs))
      await cp(lfs, join(this.#repo.gitDir, "lfs", "objects"), { recursive: true, force: false });
  }

  get #alternates(): string {
    return `${join(this.#repo.gitDir, "objects")}\n`;
  }

  #read(name: string): Promise<string | null> {
    return readText(join(this.dir, name));
  }

  /** What is there is removed first, in case it is a link. */
  async #write(name: string, text: string): Promise<void> {
    const path = join(this.dir, name);
    await rm(path, { recursive: true, force: true });
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, text);
  }
}

const linesOf = (text: string | null): string[] => (text ?? "").split("\n").filter(Boolean);

/** A link that leads nowhere is passed over, and so are git's samples of hooks. */
function copyWhatIsThere(from: string, to: string): Promise<void> {
  const filter = (path: string): boolean => !path.endsWith(".sample") && existsSync(path);
  return cp(from, to, { recursive: true, dereference: true, filter });
}
