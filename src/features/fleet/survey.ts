import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { AGENT_NAMES, agentIn, programName } from "../../adapters/tmux/liveness.ts";
import type { Pane } from "../../adapters/tmux/panes.ts";
import type { App } from "../../app/app.ts";
import type { Config } from "../../app/config/schema.ts";
import type { RunListing } from "../../kernel/engine.ts";
import { pointedAt } from "../change/fab/archive.ts";
import { readFolder } from "../change/fab/folders.ts";
import type { ChangeOutline } from "../change/machine/outline.ts";
import { currentStage, type Progress, STAGES } from "../change/machine/stages.ts";
import { CHANGES_DIR } from "../change/machine/survey.ts";
import { changeOutline } from "../change/record.ts";
import { entriesOf, QUEUE } from "../queue/record.ts";
import type { ChangeProgress, Enrolment } from "./machine/state.ts";

/** Where a pane is, and what it is working on. */
export interface PaneLocation {
  readonly worktree: string | null;
  /** The root of the repository's main checkout. */
  readonly repo: string | null;
  readonly branch: string | null;
  readonly change: string | null;
  /** Drover made the worktree, so a wrong answer there spoils nothing of the user's. */
  readonly isOwn: boolean;
}

/** Marks, in a worktree's git folder, one that Drover made for an agent of the user's. */
export const MADE_BY_DROVER = "drover-made";

export type EnrolOptions = Partial<
  Pick<Enrolment, "change" | "stopStage" | "spawnedBy" | "autoAnswer">
>;

const NOWHERE: PaneLocation = {
  worktree: null,
  repo: null,
  branch: null,
  change: null,
  isOwn: false,
};

export function agentNames({ providers = {} }: Config): string[] {
  const own = Object.values(providers).flatMap(({ command }) =>
    command ? programName(command) : [],
  );
  return [...AGENT_NAMES, ...own];
}

/** One moment's knowledge of panes and their changes. It starts no process, since it serves a tick. */
export class Survey {
  readonly agents: readonly string[];
  readonly #app: App;
  readonly #worktrees: string;
  readonly #places = new Map<string, Promise<PaneLocation>>();
  #queued: Promise<string[]> | undefined;

  constructor(app: App, config: Config) {
    this.#app = app;
    this.agents = agentNames(config);
    this.#worktrees = join(realpathSync(app.home.dir), "worktrees");
  }

  async locate({ cwd, run }: Pane): Promise<PaneLocation> {
    const place = this.#places.get(cwd) ?? this.#locate(cwd);
    this.#places.set(cwd, place);
    const outline = run ? outlineOf(await this.run(run)) : null;
    if (!outline) return place;
    const { root: repo = null, branch = null, worktree = null } = outline;
    return { repo, branch, worktree, change: run, isOwn: true };
  }

  async run(id: string): Promise<RunListing | undefined> {
    return (await this.#app.engine.list({ idPrefix: id })).find((it) => it.id === id);
  }

  /** `worktree` is where to look for a change that is only a folder. */
  async standing(
    change: string | null,
    { stopStage, worktree }: { stopStage: string | null; worktree: string | null },
  ): Promise<ChangeProgress & { readonly progress: Progress | null }> {
    const run = change === null ? undefined : await this.run(change);
    const folder =
      change && !run && worktree ? await readFolder(join(worktree, CHANGES_DIR, change)) : null;
    const facts = outlineOf(run)?.change;
    const progress = facts?.progress ?? folder?.progress ?? null;
    const stage = progress && currentStage(progress);
    const last = STAGES.findIndex((it) => it === (stopStage ?? "review-pr"));
    const isPast = progress !== null && (stage === null || STAGES.indexOf(stage) > last);
    const pr = facts?.pr ?? [folder?.status.prs].flat().findLast((it) => typeof it === "string");
    return {
      stage: progress && (stage ?? "review-pr"),
      progress,
      complete: isPast || run?.summary.status === "succeeded",
      pr: pr ?? null,
      queued: run !== undefined && (await this.#queuedChanges()).includes(run.id),
    };
  }

  async enrolment(pane: Pane, wishes: EnrolOptions = {}): Promise<Enrolment> {
    const { repo, branch, change, isOwn } = await this.locate(pane);
    return {
      ...{ pane: pane.id, birth: pane.birth, session: pane.session, repo, branch },
      role: pane.role === "host" || pane.role === "worker" ? pane.role : "agent",
      occupant: agentIn(pane, this.agents) ?? pane.command,
      ...{ change: wishes.change ?? change, hosts: change },
      ...{ stopStage: wishes.stopStage ?? null, spawnedBy: wishes.spawnedBy ?? null },
      autoAnswer: wishes.autoAnswer ?? isOwn,
    };
  }

  #queuedChanges(): Promise<string[]> {
    this.#queued ??= this.#app.engine
      .list({ kind: QUEUE, open: true })
      .then((queues) => queues.flatMap(entriesOf).map(({ id }) => id));
    return this.#queued;
  }

  async #locate(cwd: string): Promise<PaneLocation> {
    const found = checkoutAt(cwd);
    if (!found) return NOWHERE;
    const { worktree, gitDir, commonDir } = found;
    const isRuns = dirname(worktree) === this.#worktrees;
    return {
      worktree,
      repo:
        basename(commonDir) === ".git"
          ? dirname(commonDir)
          : commonDir === gitDir
            ? worktree
            : commonDir,
      branch: /^ref: refs\/heads\/(.*)/.exec(textOf(join(gitDir, "HEAD")))?.[1] ?? null,
      change: isRuns ? (basename(worktree).split("-")[0] ?? null) : await pointedAt(worktree),
      isOwn: isRuns || existsSync(join(gitDir, MADE_BY_DROVER)),
    };
  }
}

function outlineOf(run: RunListing | undefined): Partial<ChangeOutline> | null {
  return run ? changeOutline(run.summary) : null;
}

function textOf(path: string): string {
  try {
    return statSync(path).isFile() ? readFileSync(path, "utf8").trim() : "";
  } catch {
    return "";
  }
}

function checkoutAt(cwd: string): { worktree: string; gitDir: string; commonDir: string } | null {
  for (let worktree = cwd; worktree !== dirname(worktree); worktree = dirname(worktree)) {
    const link = textOf(join(worktree, ".git")).replace(/^gitdir: /, "");
    const gitDir = resolve(worktree, link || ".git");
    if (existsSync(join(gitDir, "HEAD")))
      return { worktree, gitDir, commonDir: resolve(gitDir, textOf(join(gitDir, "commondir"))) };
  }
  return null;
}
