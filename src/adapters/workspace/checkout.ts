import { existsSync } from "node:fs";
import { mkdir, readdir, rm, writeFile } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { basename, dirname, join } from "node:path";
import type { EffectContext } from "../../kernel/effect.ts";
import { type Sandbox, type Site, sandboxOf } from "../../steps/workspace.ts";
import { readText } from "../files/durable.ts";
import { removeFolders } from "../files/remove.ts";
import type { World } from "../files/world.ts";
import { isSecret, privateIndex } from "../git/capture.ts";
import { checkoutsOf, Git, isObjectId, repositoryLock } from "../git/git.ts";
import { confinement } from "../process/command.ts";
import { forChecks } from "../process/environment.ts";
import { type Confinement, confined, sandboxGap } from "../process/sandbox.ts";
import { ADMIN_DIRS, registeredDir, unregister } from "./admin-dir.ts";
import { PrivateGit } from "./private-git.ts";

const READY_FILE = "drover-ready";

/** Git writes with one process unless told otherwise, and several runs may be checking out at once. */
const CHECKOUT_WORKERS = Math.min(availableParallelism(), 4);

/** Flags for any git command in a checkout that `createEmpty` made. */
export const SPARSE = [
  "core.sparseCheckout=true",
  "core.sparseCheckoutCone=false",
  "index.sparse=false",
].flatMap((it) => ["-c", it]);

/** The names of the checkouts of a workflow's parallel branches, and of a change's attempts. */
export const BRANCH_NAMES = /(branch|attempt)-\d+$/;

export type CheckoutContext = Pick<EffectContext, "run" | "exclusively">;

/**
 * One of a run's folders of files: the author's, a reviewer's or a proof's. Two gits look at it.
 * Whatever runs inside it finds `privateGit`. Drover uses `git`, which has the user's objects, refs
 * and config, and a HEAD and an index that only Drover moves.
 */
export class Checkout {
  readonly path: string;
  readonly site: Site;
  readonly git: Git;
  readonly privateGit: PrivateGit;
  /** For what needs no files, and must work when this folder is gone. */
  readonly repoGit: Git;
  readonly #world: World;
  readonly #admin: string;

  constructor(world: World, site: Site, run: string, name: string) {
    this.#world = world;
    this.site = site;
    this.path = name === "worktree" ? site.worktree : `${site.worktree}-${name}`;
    this.#admin = join(site.repo.gitDir, ADMIN_DIRS, basename(this.path));
    this.repoGit = Git.of(site.repo, world.env, run);
    this.git = this.repoGit.in(this.path).with({ GIT_DIR: this.#admin, GIT_WORK_TREE: this.path });
    this.privateGit = new PrivateGit(this.path, site.repo, this.repoGit);
  }

  /** Whether both of its gits are there. One that is still a linked worktree is given them now. */
  async isIntact(): Promise<boolean> {
    if (!(await this.privateGit.exists())) await this.#unlink();
    return existsSync(this.adminFile("HEAD")) && this.privateGit.exists();
  }

  /** What it was made ready for. Null if it is missing or was left half made. */
  async readyFor(): Promise<string | null> {
    return (await this.isIntact()) ? readText(this.readyFile) : null;
  }

  markReady(purpose: string): Promise<void> {
    return writeFile(this.readyFile, purpose);
  }

  /** It is written when set-up has ended, so a file that is newer is no part of set-up. */
  get readyFile(): string {
    return this.adminFile(READY_FILE);
  }

  /** A file of Drover's own about this checkout, out of reach of what runs in it. */
  adminFile(name: string): string {
    return join(this.#admin, name);
  }

  /** Replaces whatever is there with `commit`, on a detached HEAD. */
  async create(commit: string, context: EffectContext): Promise<void> {
    await this.#register(commit, context);
    const reset = ["-c", `checkout.workers=${CHECKOUT_WORKERS}`, "reset", "--quiet", "--hard"];
    await this.privateGit.create();
    await this.git.until(context.signal).run(reset);
    const head = isObjectId(commit) ? commit : await this.git.run(["rev-parse", "HEAD"]);
    await this.privateGit.moveHead({ commit: head, branch: null }, this.adminFile("index"));
    if (existsSync(join(this.path, ".gitmodules"))) await this.#addSubmodules(context);
  }

  /**
   * The same with no files and no private git, as a sparse checkout of nothing. It is for git alone
   * to rebase in, where no filter or line ending can then get in the way.
   */
  async createEmpty(commit: string, context: EffectContext): Promise<void> {
    await this.#register(commit, context);
    await mkdir(this.adminFile("info"), { recursive: true });
    await writeFile(this.adminFile("info/sparse-checkout"), "!/*\n");
    await this.git.run([...SPARSE, "read-tree", "-m", "-u", "HEAD"]);
  }

  /** Where the private git's HEAD is. That commit is brought into the user's repository. */
  async head(): Promise<string | null> {
    const head = await this.privateGit.head();
    if (head) await this.privateGit.share(head.commit);
    return head?.commit ?? null;
  }

  /** As `git reset` does, for both gits. HEAD is on `branch`, or with null is detached. */
  async moveHead(commit: string, branch: string | null): Promise<void> {
    await rm(this.adminFile("index.lock"), { force: true });
    await this.git.run(["reset", "--quiet", commit, "--"]);
    if (!branch) await this.privateGit.setBranch(this.site.branch, commit);
    await this.privateGit.moveHead({ commit, branch }, this.adminFile("index"));
  }

  /** Stages a tree in the private git. */
  async stage(tree: string): Promise<void> {
    const index = this.adminFile("drover-staging-index");
    await (await privateIndex(this.git, index)).run(["read-tree", "--reset", tree]);
    await this.privateGit.setIndex(index);
  }

  /**
   * For a command that runs what an agent may have written here. It can write to this folder, and
   * read the user's repository but for its config, which may hold a token.
   */
  async confinement(
    sandbox: Sandbox | null | undefined,
    more: Partial<Pick<Confinement, "folders" | "readOnly">> = {},
  ): Promise<Confinement | null> {
    const { gitDir } = this.site.repo;
    const hiding = sandbox && {
      ...sandbox,
      hide: [...sandbox.hide, join(gitDir, "config"), ...(await this.withheldFiles())],
    };
    return confinement(this.#world, hiding, {
      folders: [this.path, ...(more.folders ?? [])],
      readOnly: [gitDir, ...(more.readOnly ?? [])],
    });
  }

  /** For having the private git, or a submodule's, read files. Their config can name filters. */
  async confinedGit(): Promise<Git> {
    const git = Git.at(this.path, forChecks(this.#world.env, []));
    const sandbox = await this.confinement(sandboxOf(this.site.furnishing));
    const canConfine = sandbox && sandboxGap(git.env, sandbox.network) === null;
    return canConfine ? git.through(confined([], sandbox, git.env)) : git;
  }

  /**
   * The user's untracked `.env` files, but for those that they have copied here. Folders with no
   * tracked file are not searched, since one may be a whole home.
   */
  async withheldFiles(): Promise<string[]> {
    const { repo, furnishing } = this.site;
    const given = furnishing.copy.map((it) => `:(glob,exclude)${it}`);
    const others = ["ls-files", "--others", "--directory", "-z", "--", ...given];
    const found = checkoutsOf(repo).map(async (root) =>
      ((await this.repoGit.in(root).ask(others)) ?? "")
        .split("\0")
        .filter((path) => isSecret(path) && !path.endsWith("/"))
        .map((path) => join(root, path)),
    );
    return (await Promise.all(found)).flat();
  }

  /** What runs here may print the values in its `.env` files. */
  async learnSecrets(): Promise<void> {
    for (const name of (await readdir(this.path)).filter(isSecret)) {
      this.#world.secrets.learnFile((await readText(join(this.path, name))) ?? "");
    }
  }

  async remove(context: CheckoutContext): Promise<void> {
    await removeFolders([this.path, this.#admin], this.repoGit.env);
    if (!existsSync(join(this.site.repo.gitDir, "worktrees", basename(this.path)))) return;
    // `prune` would also forget the user's own worktrees on a disk that is not mounted.
    await context.exclusively(repositoryLock(this.site.repo), () =>
      this.repoGit.ask(["worktree", "remove", "--force", "--force", this.path]),
    );
  }

  async #register(commit: string, context: EffectContext): Promise<void> {
    await rm(this.path, { recursive: true, force: true });
    // Forcing twice takes over the record of a worktree that a crash left missing or locked.
    const add = ["worktree", "add", "--force", "--force", "--no-checkout", "--detach"];
    await context.exclusively(repositoryLock(this.site.repo), async () => {
      await this.repoGit.run(["-c", "core.sparseCheckout=false", ...add, this.path, commit]);
      context.faultPoint("checkout.registered");
      await unregister(this.path, this.site.repo, this.#admin);
    });
  }

  /** Runs that the first release stored have linked worktrees. Their files stay as they are. */
  async #unlink(): Promise<void> {
    if ((await registeredDir(this.path, this.site.repo)) === null) return;
    await unregister(this.path, this.site.repo, this.#admin);
    const commit = await this.git.commitOf("HEAD");
    if (commit === null) return;
    const branch = await this.git.ask(["symbolic-ref", "--quiet", "--short", "HEAD"]);
    await this.git.run(["update-ref", "--no-deref", "HEAD", commit]);
    await this.privateGit.create();
    await this.privateGit.moveHead({ commit, branch }, this.adminFile("index"));
  }

  /** They go in the private git, whose config nobody else has had yet. The user's may sign in. */
  async #addSubmodules({ signal }: EffectContext): Promise<void> {
    const settings = ["-c", `include.path=${join(this.site.repo.gitDir, "config")}`];
    const update = ["submodule", "update", "--init", "--recursive"];
    await this.repoGit
      .in(this.path)
      .until(signal)
      .run([...settings, "-c", "core.bare=false", ...update]);
  }
}

/** The names of a run's other checkouts that match. */
export async function namesBeside({ worktree, repo }: Site, names: RegExp): Promise<string[]> {
  const prefix = `${basename(worktree)}-`;
  // A crash in the middle of making or removing one leaves git's record of a folder that is gone.
  const records = ["worktrees", ADMIN_DIRS].map((dir) => join(repo.gitDir, dir));
  const places = [dirname(worktree), ...records];
  const folders = await Promise.all(places.map((dir) => readdir(dir).catch(() => [])));
  return [...new Set(folders.flat())]
    .flatMap((folder) => (folder.startsWith(prefix) ? folder.slice(prefix.length) : []))
    .filter((name) => name !== "" && names.test(name));
}

export async function removeBeside(
  world: World,
  site: Site,
  context: CheckoutContext,
  names: RegExp,
): Promise<void> {
  for (const name of await namesBeside(site, names))
    await new Checkout(world, site, context.run, name).remove(context);
}
