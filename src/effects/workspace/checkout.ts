import { existsSync } from "node:fs";
import { cp, readdir, rm, writeFile } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { parseEnv } from "node:util";
import type { EffectContext } from "../../kernel/effect.ts";
import { DroverError } from "../../kernel/errors.ts";
import { some } from "../../kernel/text.ts";
import type { ShellCommand, Site } from "../../steps/workspace.ts";
import { readText } from "../files/durable.ts";
import type { World } from "../files/world.ts";
import { isSecret } from "../git/capture.ts";
import { Git, repositoryLock } from "../git/git.ts";
import { type Finished, runShell, throwIfDiskFull } from "../process/command.ts";
import { forRepositoryCode } from "../process/environment.ts";
import { lastLines } from "../process/output.ts";
import type { Confinement } from "../process/sandbox.ts";
import { SetupCache } from "./setup-cache.ts";

const READY_FILE = "drover-ready";

/** Git writes with one process unless told otherwise, and several runs may be checking out at once. */
const CHECKOUT_WORKERS = Math.min(availableParallelism(), 4);

/** The names of the checkouts of a workflow's parallel branches. */
export const BRANCH_NAMES = /branch-\d+$/;

export type CheckoutContext = Pick<EffectContext, "run" | "exclusively">;

/** One of a run's git worktrees: the author's, a reviewer's or a proof's. */
export class Checkout {
  readonly path: string;
  readonly git: Git;
  readonly #world: World;
  readonly #site: Site;
  readonly #repoGit: Git;

  constructor(world: World, site: Site, run: string, name: string) {
    this.#world = world;
    this.#site = site;
    // Git names a worktree for its folder, so each folder's name is unique.
    this.path = name === "worktree" ? site.worktree : `${site.worktree}-${name}`;
    this.#repoGit = Git.at(site.repo.root, world.env, run);
    // If `.git` goes missing, git must not wander up into some other repository.
    this.git = this.#repoGit.in(this.path).with({ GIT_CEILING_DIRECTORIES: dirname(this.path) });
  }

  /** Git's folder for this worktree, or null if the link to it is broken. */
  async adminDir(): Promise<string | null> {
    const link = /^gitdir: (.+)$/m.exec((await readText(join(this.path, ".git"))) ?? "")?.[1];
    const dir = link && resolve(this.path, link);
    return dir && existsSync(join(dir, "HEAD")) ? dir : null;
  }

  /** What it was made ready for. Null if it is missing or was left half made. */
  async readyFor(): Promise<string | null> {
    const dir = await this.adminDir();
    return dir === null ? null : readText(join(dir, READY_FILE));
  }

  async markReady(purpose: string): Promise<void> {
    await writeFile(await this.adminFile(READY_FILE), purpose);
  }

  async adminFile(name: string): Promise<string> {
    const dir = await this.adminDir();
    if (dir !== null) return join(dir, name);
    throw new DroverError(
      "worktree_broken",
      `${this.path} vanished while in use. Resume to rebuild it.`,
    );
  }

  /** Replaces whatever is there with `commit`, on a detached HEAD. */
  async create(commit: string, context: EffectContext): Promise<void> {
    await rm(this.path, { recursive: true, force: true });
    // Forcing twice takes over the record of a worktree that a crash left missing or locked.
    const add = ["worktree", "add", "--force", "--force", "--no-checkout", "--detach"];
    await context.exclusively(repositoryLock(this.#site.repo), () =>
      this.#repoGit.run(["-c", "core.sparseCheckout=false", ...add, this.path, commit]),
    );
    context.faultPoint("checkout.registered");
    const git = this.git.until(context.signal);
    await git.run(["-c", `checkout.workers=${CHECKOUT_WORKERS}`, "reset", "--quiet", "--hard"]);
    if (existsSync(join(this.path, ".gitmodules"))) {
      await git.run(["submodule", "update", "--init", "--recursive"]);
    }
  }

  /** Copies the listed files and runs set-up. Returns the first command that failed, if any. */
  async furnish(
    context: EffectContext,
    sandbox: Confinement | null = null,
  ): Promise<SetupFailure | null> {
    const { repo, furnishing } = this.#site;
    const patterns = furnishing.copy
      .filter((path) => /[*?[\\]/.test(path) || existsSync(join(repo.root, path)))
      .flatMap((path) => [`:(glob)${path}`, `:(glob)${path}/**`]);
    const files = patterns.length
      ? await this.#repoGit.list(["ls-files", "--others", "-z", "--", ...patterns])
      : [];
    if (files.length > 0) context.say(`Copying ${some(files)} from your checkout`);
    for (const file of files) {
      const options = { recursive: true, force: false, dereference: true };
      await cp(join(repo.root, file), join(this.path, file), options);
    }
    await this.learnSecrets();
    const cache = await SetupCache.for(this.#world, this.#site, this.git);
    if (await cache?.restore()) {
      context.say("Reusing the set-up of the same lockfile");
      return null;
    }
    const env = {
      ...forRepositoryCode(this.#world.env, furnishing.passEnv),
      DROVER_RUN: context.run,
      DROVER_REPO: repo.root,
    };
    for (const command of furnishing.setup) {
      const finished = await runShell(context, command, { cwd: this.path, env, sandbox });
      if (finished.ok) continue;
      throwIfDiskFull(finished.output);
      return { command, finished };
    }
    await cache?.store();
    return null;
  }

  /** What runs here may print the values in its `.env` files. */
  async learnSecrets(): Promise<void> {
    for (const name of (await readdir(this.path)).filter(isSecret)) {
      this.#world.secrets.learn(
        parseEnv((await readText(join(this.path, name))) ?? "") as NodeJS.ProcessEnv,
      );
    }
  }

  async remove(context: CheckoutContext): Promise<void> {
    await rm(this.path, { recursive: true, force: true });
    // `prune` would also forget the user's own worktrees on a disk that is not mounted.
    await context.exclusively(repositoryLock(this.#site.repo), () =>
      this.#repoGit.ask(["worktree", "remove", "--force", "--force", this.path]),
    );
  }
}

/** The names of a run's other checkouts that match. */
export async function namesBeside({ worktree, repo }: Site, names: RegExp): Promise<string[]> {
  const prefix = `${basename(worktree)}-`;
  // A crash in the middle of a removal leaves git's record of a folder that is gone.
  const places = [dirname(worktree), join(repo.gitDir, "worktrees")];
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

export interface SetupFailure {
  readonly command: ShellCommand;
  readonly finished: Finished;
}

export function setupFailed({ command, finished }: SetupFailure, run: string): DroverError {
  const message = `Set-up failed: \`${command.command}\` ${finished.how}.\n${lastLines(finished.output)}\nPut that right and resume, or name another with \`drover resume ${run} --setup CMD\`.`;
  return new DroverError("setup_failed", message);
}
