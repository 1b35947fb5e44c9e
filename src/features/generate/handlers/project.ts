import { mkdir, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { World } from "../../../adapters/files/world.ts";
import { Git } from "../../../adapters/git/git.ts";
import { snapshotRef } from "../../../adapters/workspace/snapshot.ts";
import { buildWorktree, openWorktree } from "../../../adapters/workspace/worktree.ts";
import type { EffectContext, HandlerOf } from "../../../kernel/effect.ts";
import type { Snapshot, Workspace } from "../../../steps/workspace.ts";
import type { pickUp } from "../machine/contracts.ts";
import { workspaceAt } from "../machine/state.ts";
import type { ProjectFile } from "./project-type.ts";

/** Whatever the user's settings or the project's say, git stores and gives back the same bytes. */
const ATTRIBUTES = "* -text -ident -filter -working-tree-encoding\n";
const SETTINGS = "[core]\n\texcludesFile = /dev/null\n";

/** Nothing is in the repository yet, so after a crash it is simply made again. */
export function pickUpHandler(world: World): HandlerOf<typeof pickUp> {
  return {
    async perform({ site }, context) {
      const { run } = context;
      const { root, gitDir } = site.repo;
      await rm(root, { recursive: true, force: true });
      await mkdir(join(gitDir, "info"), { recursive: true });
      const git = Git.at(root, world.env, run);
      // The branch is the worktree's, so this checkout stands on another.
      await git.run(["init", "--quiet", "--template=", "--initial-branch=unused"]);
      await writeFile(join(gitDir, "config"), SETTINGS, { flag: "a" });
      await writeFile(join(gitDir, "info", "attributes"), ATTRIBUTES);
      const tree = await git.run(["mktree"], "");
      const commit = await git.keep(snapshotRef(run, undefined), {
        tree,
        parents: [],
        message: "Start",
      });
      const snapshot = { commit, tree, documents: {}, furniture: [], leftOut: [] };
      await buildWorktree(world, workspaceAt(site, snapshot), context);
      return snapshot;
    },
  };
}

/** A job's project as of its latest commit. It is read from git, and never from the worktree. */
export class Project {
  readonly git: Git;
  readonly #world: World;
  readonly #workspace: Workspace;
  readonly #context: EffectContext;

  constructor(world: World, workspace: Workspace, context: EffectContext) {
    this.#world = world;
    this.#workspace = workspace;
    this.#context = context;
    this.git = Git.of(workspace.repo, world.env, context.run);
  }

  /** In git's order, which is the same everywhere. */
  async files(
    commit = this.#workspace.snapshot.commit,
  ): Promise<Map<string, { executable: boolean; blob: string }>> {
    const entries = await this.git.list(["ls-tree", "-r", "-z", commit]);
    return new Map(
      entries.map((entry) => {
        const [, mode, blob = "", path = ""] = /^(\d+) \w+ (\w+)\t(.*)$/s.exec(entry) ?? [];
        return [path, { executable: mode === "100755", blob }];
      }),
    );
  }

  /** Without its last newline. */
  read(path: string): Promise<string> {
    return this.git.run(["cat-file", "blob", `${this.#workspace.snapshot.commit}:${path}`]);
  }

  /** Puts its files in `dir`, and gives git for that folder. `dir` needs no `.git` of its own. */
  async checkOut(dir: string): Promise<Git> {
    const git = await this.#in(dir);
    await git.run(["read-tree", "--reset", "-u", this.#workspace.snapshot.commit]);
    return git;
  }

  /** Puts back the files that have changed in `dir` since `checkOut`, and names them. */
  async restore(dir: string): Promise<string[]> {
    // A step may well begin with `chmod +x`.
    const modified = ["-c", "core.fileMode=false", "ls-files", "--modified", "-z"];
    const changed = await (await this.#in(dir)).list(modified);
    if (changed.length > 0) await this.checkOut(dir);
    return changed;
  }

  /**
   * Commits new files, and brings the worktree to that commit. They are written to an empty folder
   * first, where no link can lead out of the project.
   */
  async commit(
    change: { files: readonly ProjectFile[]; deleted: readonly string[] },
    message: string,
  ): Promise<Snapshot> {
    const { snapshot } = this.#workspace;
    const { run } = this.#context;
    const tree = await this.scratch(async (dir) => {
      const git = await this.#in(dir);
      await git.run(["read-tree", snapshot.commit]);
      for (const { path, content, executable } of change.files) {
        await mkdir(dirname(join(dir, path)), { recursive: true });
        await writeFile(join(dir, path), content, { mode: executable ? 0o755 : 0o644 });
      }
      const paths = [...change.deleted, ...change.files.map(({ path }) => path)];
      const update = ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"];
      await git.run(update, paths.join("\0"));
      return git.run(["write-tree"]);
    });
    const what = { tree, parents: [snapshot.commit], message };
    const commit = await this.git.keep(snapshotRef(run, undefined), what);
    const worktree = await openWorktree(this.#world, this.#workspace, this.#context);
    const { branch } = this.#workspace;
    await rm(worktree.adminFile("index.lock"), { force: true });
    await worktree.git.run(["read-tree", "--reset", "-u", commit]);
    await this.git.run(["update-ref", `refs/heads/${branch}`, commit]);
    await worktree.moveHead(commit, branch);
    return { ...snapshot, commit, tree };
  }

  /** Runs `work` with an empty folder. */
  async scratch<T>(work: (dir: string) => Promise<T>): Promise<T> {
    const outer = join(this.#world.runDir(this.#context.run), "scratch");
    await rm(outer, { recursive: true, force: true });
    await mkdir(join(outer, "files"), { recursive: true });
    const result = await work(join(outer, "files"));
    await rm(outer, { recursive: true });
    return result;
  }

  async #in(dir: string): Promise<Git> {
    const index = `${dir}.index`;
    await mkdir(dir, { recursive: true });
    await rm(`${index}.lock`, { force: true });
    const place = { GIT_DIR: this.#workspace.repo.gitDir, GIT_WORK_TREE: dir };
    return this.git.in(dir).with({ ...place, GIT_INDEX_FILE: index });
  }
}
