import { existsSync } from "node:fs";
import { readdir, rm } from "node:fs/promises";
import { basename, join } from "node:path";
import type { EffectContext } from "../../kernel/effect.ts";
import { invariant } from "../../kernel/errors.ts";
import { without } from "../../kernel/record.ts";
import type { Repository, Workspace } from "../../steps/workspace.ts";
import { readText, writeDurably } from "../files/durable.ts";
import { hashOf } from "../files/store.ts";
import { Git } from "../git/git.ts";
import { endTagged } from "../process/tags.ts";
import { CommitStore, type HandoverServices, refsOf } from "./commit-store.ts";
import { makeCopy, remakeOwn } from "./copy.ts";
import { COPY, restoreFile, saveFiles } from "./folder.ts";
import { getManifest, type Manifest, type Origin, putManifest } from "./manifest.ts";
import { Paths } from "./paths.ts";
import { restoreWorktree, saveWorktree } from "./worktrees.ts";

const STAMP = "lodging.json";

/** Conversations cannot be made again, and take little room. */
const STAYS = "sessions";

export interface Saved {
  readonly tenure: number;
  readonly serial: number;
  readonly manifest: string;
}

export interface Arrival {
  readonly tenure: number;
  readonly handover: Saved | null;
  readonly edits: Readonly<Record<string, { readonly hash: string; readonly serial: number }>>;
}

interface Stamp {
  readonly tenure: number;
  readonly saved: Saved | null;
  readonly manifest: Manifest;
  /** The worktrees in the manifest that have not been rebuilt here yet. */
  readonly away: readonly string[];
  readonly edits: number;
}

/** One run's folders on one worker: made from a hand-over, and saved as the next. */
export class WorkerFolders {
  readonly paths: Paths;
  readonly #services: HandoverServices;
  readonly #run: string;
  readonly #origin: Origin;
  readonly #dir: string;
  readonly #worktrees: string;
  readonly #repo: Repository | null;
  readonly #reclaimed = new Set<string>();
  readonly #rebuilding = new Map<string, Promise<void>>();
  /** The worktrees whose last saving failed. */
  readonly #unsaved = new Set<string>();
  #stamp: Stamp | null = null;
  #turn: Promise<unknown> = Promise.resolve();

  constructor(services: HandoverServices, home: string, run: string, origin: Origin) {
    this.#services = services;
    this.#run = run;
    this.#origin = origin;
    this.#dir = services.world.runDir(run);
    this.#worktrees = join(home, "worktrees");
    const root = join(this.#dir, origin.isOwn ? "repository" : COPY);
    const { repo, branch, isAtHand, isOwn } = origin;
    const original = isAtHand && !isOwn && repo && branch ? { repo, branch } : undefined;
    this.#repo = repo && { root, gitDir: join(root, ".git"), original };
    this.paths = new Paths(run, origin, { home, repo: this.#repo, env: services.world.env });
  }

  /**
   * Within one tenure what is here is never behind its hand-over, so it is kept. Gives whether the
   * run has just come from another worker.
   */
  enter({ tenure, handover, edits }: Arrival, context: EffectContext): Promise<boolean> {
    return this.#inTurn(async () => {
      // An earlier process may have left something running.
      if (!this.#reclaimed.has(context.run)) await endTagged(context.run);
      this.#reclaimed.add(context.run);
      const found = await this.#readStamp();
      invariant((found?.tenure ?? 0) <= tenure, "an effect came from an earlier tenure");
      const stamp =
        found?.tenure === tenure ? found : await this.#moveIn(tenure, handover, context);
      const fresh = Object.entries(edits).filter(([, { serial }]) => serial > stamp.edits);
      for (const [path, { hash }] of fresh)
        await restoreFile(this.#services.store, this.#dir, path, hash);
      if (fresh.length > 0)
        await this.#write({ ...stamp, edits: Math.max(...fresh.map(([, it]) => it.serial)) });
      return stamp !== found && tenure > Math.max(1, handover?.tenure ?? 0);
    });
  }

  /** Rebuilds a worktree that another worker saved. Only an effect knows how it is furnished. */
  async fetchWorktree(workspace: Workspace, context: EffectContext): Promise<void> {
    const name = basename(workspace.worktree);
    const saved = this.#stamp?.away.includes(name) && this.#stamp.manifest.worktrees[name];
    if (!saved) return;
    const rebuild = async (): Promise<void> => {
      await restoreWorktree(this.#services.world, workspace, saved, context);
      await this.#inTurn(async () => {
        const stamp = this.#stamp;
        if (stamp) await this.#write({ ...stamp, away: stamp.away.filter((it) => it !== name) });
      });
    };
    const rebuilding =
      this.#rebuilding.get(name) ?? rebuild().finally(() => this.#rebuilding.delete(name));
    this.#rebuilding.set(name, rebuilding);
    await rebuilding;
  }

  /** For a worktree that is about to be made anew, so that what was saved of it never comes back. */
  forgetWorktree(worktree: string): Promise<void> {
    return this.#inTurn(async () => {
      const stamp = this.#stamp;
      const name = basename(worktree);
      if (!stamp?.manifest.worktrees[name]) return;
      const manifest = { ...stamp.manifest, worktrees: without(stamp.manifest.worktrees, name) };
      await this.#write({ ...stamp, manifest, away: stamp.away.filter((it) => it !== name) });
    });
  }

  /** Brings another run's commits into this one's repository. */
  async fetchCommitsOf(run: string, origin: Origin, handover: Saved | null): Promise<void> {
    const { tip } = await getManifest(this.#services.store, handover);
    if (tip && this.#git) await new CommitStore(this.#services, run, origin).get(this.#git, tip);
  }

  /** Gives the hand-over that holds it all, or null if the run has no folders here in this tenure. */
  save(tenure: number, workspace: Workspace | null): Promise<Saved | null> {
    return this.#inTurn(async () => {
      const stamp = this.#stamp;
      if (stamp?.tenure !== tenure) return null;
      const where = workspace?.worktree ?? "";
      this.#unsaved.add(where);
      const manifest = await this.#survey(stamp, workspace);
      const hash = hashOf(JSON.stringify(manifest));
      let { saved } = stamp;
      if (hash !== saved?.manifest) {
        await putManifest(this.#services.store, manifest);
        saved = { tenure, serial: (saved?.serial ?? 0) + 1, manifest: hash };
        await this.#write({ ...stamp, saved, manifest });
      }
      this.#unsaved.delete(where);
      this.#unsaved.delete("");
      return saved;
    });
  }

  /** Removes the folders, unless they may hold something that no hand-over does. */
  vacate(): Promise<boolean> {
    return this.#inTurn(async () => {
      if (!this.#stamp || this.#unsaved.size > 0) return false;
      await this.#clear();
      return true;
    });
  }

  get #git(): Git | null {
    const repo = this.#repo;
    return repo && existsSync(repo.gitDir) ? Git.of(repo, this.#services.world.env) : null;
  }

  /** The documents come before the worktree, so that no task is saved as ticked without its edits. */
  async #survey(stamp: Stamp, workspace: Workspace | null): Promise<Manifest> {
    const { world, store } = this.#services;
    const { manifest: last, away, edits, tenure } = stamp;
    const files = await saveFiles(store, this.#dir, last.files);
    const git = this.#git;
    if (!git) return { ...last, files, edits };

    let { worktrees } = last;
    const name = workspace && basename(workspace.worktree);
    if (workspace && name && !away.includes(name)) {
      const saved = await saveWorktree(world, this.#run, workspace, worktrees[name]);
      worktrees = saved ? { ...worktrees, [name]: saved } : without(worktrees, name);
    }
    const refs = await refsOf(git, ["refs/heads", "refs/drover"]);
    const held = new Set(commitsIn(last));
    const fresh = commitsIn({ refs, worktrees }).filter((commit) => !held.has(commit));
    const commitStore = new CommitStore(this.#services, this.#run, this.#origin);
    const tip = fresh.length > 0 ? await commitStore.put(git, last.tip, fresh, tenure) : last.tip;
    return { files, refs, worktrees, tip, edits };
  }

  async #moveIn(tenure: number, saved: Saved | null, context: EffectContext): Promise<Stamp> {
    const services = this.#services;
    const manifest = await getManifest(services.store, saved);
    await this.#clear();
    const source = { run: this.#run, origin: this.#origin, manifest };
    if (this.#repo && this.#origin.isOwn) await remakeOwn(services, this.#repo.root, source);
    else if (this.#repo) await makeCopy(services, this.#repo.root, source, context);
    for (const [path, hash] of Object.entries(manifest.files))
      await restoreFile(services.store, this.#dir, path, hash);
    const away = Object.keys(manifest.worktrees);
    const stamp = { tenure, saved, manifest, away, edits: manifest.edits };
    await this.#write(stamp);
    return stamp;
  }

  /** The stamp goes first, so that folders that are half gone are never taken for whole. */
  async #clear(): Promise<void> {
    this.#stamp = null;
    await rm(join(this.#dir, STAMP), { force: true });
    const inside = async (dir: string, goes: (name: string) => boolean): Promise<void> => {
      for (const name of (await readdir(dir).catch(() => [])).filter(goes))
        await rm(join(dir, name), { recursive: true, force: true });
    };
    await inside(this.#worktrees, (name) => name.split("-")[0] === this.#run);
    await inside(this.#dir, (name) => name !== STAYS);
  }

  async #readStamp(): Promise<Stamp | null> {
    const text = await readText(join(this.#dir, STAMP));
    this.#stamp = text === null ? null : (JSON.parse(text) as Stamp);
    return this.#stamp;
  }

  async #write(stamp: Stamp): Promise<void> {
    await writeDurably(join(this.#dir, STAMP), JSON.stringify(stamp));
    this.#stamp = stamp;
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const done = this.#turn.then(work);
    this.#turn = done.catch(() => {});
    return done;
  }
}

function commitsIn({ refs, worktrees }: Pick<Manifest, "refs" | "worktrees">): string[] {
  return [...Object.values(refs), ...Object.values(worktrees).map(({ commit }) => commit)];
}
