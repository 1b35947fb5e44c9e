import { invariant, type Reason } from "../../../kernel/errors.ts";
import type { Ending } from "../../../kernel/machine.ts";
import type { Agent, Permissions, Role } from "../../../steps/agent.ts";
import type { Memory } from "../../../steps/context/memory.ts";
import type { ContextPlan } from "../../../steps/context/plan.ts";
import type { BlobHash } from "../../../steps/context/prompt.ts";
import type { Decision } from "../../../steps/decisions.ts";
import type { Shipping, Watching } from "../../../steps/forge.ts";
import type { Check, Proof } from "../../../steps/proof.ts";
import type { Reviewing, Revision } from "../../../steps/reviewing.ts";
import type { Publication, RedLine, Shipped, Source } from "../../../steps/ship.ts";
import type {
  Parent,
  ParentWork,
  PickConflict,
  StartingPoint,
} from "../../../steps/starting-point.ts";
import type { Gap } from "../../../steps/strength.ts";
import type {
  Base,
  CheckoutSetup,
  ShellCommand,
  Site,
  Snapshot,
  Workspace,
} from "../../../steps/workspace.ts";
import type { Attempts, AttemptsAsked } from "./attempts/state.ts";
import type { Delivery } from "./delivery.ts";
import type { Doubt } from "./documents/intake.ts";
import type { ReworkAction } from "./documents/plan.ts";
import type { HistoryEntry } from "./history-entry.ts";
import type { Progress, Stage, StatusEvent } from "./stages.ts";
import type { Review, SurveyFacts } from "./survey.ts";

export const LANES = ["light", "full", "quick"] as const;

export type Lane = (typeof LANES)[number];

/** What a person may still change about a run that has started. */
export interface Settings {
  readonly checks: readonly Check[];
  readonly setup: readonly ShellCommand[];
  /** Go past the confidence gate, and past a check that cannot start on the base. */
  readonly force: boolean;
  readonly until: Stage | null;
  /** Asked for after the start. It counts only until the lane is chosen. */
  readonly lane?: Lane;
  /** Wait after the intake until a queue says what to build on. */
  readonly queued?: boolean;
  /** Oldest first. */
  readonly follows?: readonly Parent[];
  /** What agents that have no sandbox here run under instead. */
  readonly sandboxFallback: Exclude<Permissions, "sandboxed"> | null;
}

/** Work that was begun outside Drover: a person's branch, or a change that fab-kit left unfinished. */
export interface Adoption {
  /** Its `dirty` commit holds all of that work. */
  readonly base: Base;
  /** Their branch, which Drover pushes to and never moves in the repository. */
  readonly branch: string;
  /** Its last commit, if it has any of its own. */
  readonly head: Shipped | null;
  /** Where fab-kit left it. Null enters as an adopted branch does, with apply skipped. */
  readonly progress: Progress | null;
  readonly iterations: Readonly<Partial<Record<Stage, number>>>;
  /** A failed review goes to the person before any agent edits their code. */
  readonly handsBack: boolean;
}

/** The loop or the workflow whose finished work the machine ships. */
export interface Origin {
  /** How that work was reviewed. It follows the word "Review". */
  readonly review: string;
  /** What it came to, in a few sentences. */
  readonly does?: string;
  readonly redLines: readonly RedLine[];
  /** Commands that the work must pass, whatever the repository's check becomes. */
  readonly goal: readonly Check[];
  /** The provider to choose for a revision, if not the config's. */
  readonly agent: string | null;
}

export type Agents = Readonly<Record<Role, Agent>>;

/** The change's folder under `fab/changes`. */
export interface Folder {
  readonly name: string;
  readonly createdBy: string;
  /** Its files as Drover found them, if it did not make the folder itself. */
  readonly status: BlobHash | null;
  readonly history: BlobHash | null;
}

/** A change's request and its config, frozen when it starts. */
export interface ChangeParams {
  readonly title: string;
  readonly request: BlobHash;
  readonly site: Omit<Site, "furnishing">;
  readonly furnishing: Omit<CheckoutSetup, "setup">;
  readonly base: {
    readonly ref: string | null;
    readonly includeDirty: boolean;
    readonly remote?: string;
  };
  /** Null has them chosen when one is first needed. */
  readonly agents: Agents | null;
  /** For each provider whose sandbox cannot run on this machine, why not. */
  readonly sandboxGaps: Readonly<Record<string, string>>;
  readonly templates: Readonly<Record<string, BlobHash>>;
  readonly hooks: Readonly<Partial<Record<`${Stage}.${"pre" | "post"}`, ShellCommand>>>;
  readonly lane: Lane | null;
  /** Absent for a change that has one author. */
  readonly attempts?: AttemptsAsked;
  readonly reviewIntake: boolean;
  /** Null hydrates where the repository has a memory folder. */
  readonly hydrate: boolean | null;
  readonly limits: {
    readonly lightMaxTasks: number;
    readonly maxCycles: number;
    readonly maxRepairs: number;
    readonly maxAttempts: number;
    readonly maxAgents: number;
    readonly retryDelayMs: number;
    readonly turnTimeoutMs: number;
    readonly commitTimeoutMs: number;
  };
  readonly settings: Settings;
  readonly shipping: Shipping;
  readonly watching: Watching;
  readonly source: Source | null;
  readonly adoption: Adoption | null;
  readonly origin?: Origin;
  /** The goal that it was planned for, and a list of all that goal's changes. */
  readonly goal?: { readonly run: string; readonly request: BlobHash; readonly plan: BlobHash };
  /** The rules that the person had kept for its repository, as a list. */
  readonly lessons?: BlobHash;
  readonly folder: Folder | null;
  /** The repository has memory or project files, so they are read before the first step. */
  readonly briefed: boolean;
  /** What was left out or fallen back on in starting it. */
  readonly notes: readonly Reason[];
}

/** What `resume --reload-config` replaces, besides the checks and set-up. */
export type Reloadable = Pick<ChangeParams, "hooks" | "limits" | "furnishing" | "watching">;

/** What an agent is sent to do. */
export type Brief =
  | { readonly for: "adopt" | "plan" | "review" | "hydrate" | "triage" }
  /** With `mayApply`, its author may go on to make a small change in the same turn. */
  | { readonly for: "intake"; readonly mayApply?: true }
  /** `isMade` says that it did. */
  | { readonly for: "apply"; readonly isMade?: true }
  | { readonly for: "clarify"; readonly words: string }
  /** With `tree`, it follows a revision or steering that the author declined. */
  | { readonly for: "insist"; readonly words: string; readonly tree?: string }
  /** `was` is how the intake stood before. */
  | { readonly for: "recheck"; readonly was: Doubt }
  | { readonly for: "steer"; readonly tree: string }
  | { readonly for: "reword"; readonly output: BlobHash; readonly refused: BlobHash }
  | { readonly for: "rework"; readonly action: ReworkAction | null; readonly words: string | null }
  | { readonly for: "repair"; readonly what: string; readonly output: BlobHash }
  | { readonly for: "gaps"; readonly gaps: readonly Gap[] }
  | { readonly for: "revise"; readonly words: BlobHash; readonly tree: string }
  | { readonly for: "resolve"; readonly onto: string; readonly files: readonly string[] }
  | { readonly for: "ci"; readonly names: readonly string[]; readonly logs: BlobHash };

export type Topic = "sandbox" | "gate" | "rework" | "no-change" | "declined";

/** Something that takes an effect. A change does one at a time, but for a slow baseline. */
export type Work = Task & {
  /** How many times in a row it has waited for a forge that is down. */
  readonly waits?: number;
};

type Task =
  | { readonly do: "base" | "worktree" | "baseline" | "sync" | "proof" | "commit" | "publish" }
  | { readonly do: "record" | "reply" | "prepare" }
  | {
      readonly do: "refoot";
      readonly footing: StartingPoint;
      readonly elsewhere?: readonly ParentWork[] | undefined;
    }
  /** `nth` counts the looks so far, so that the wait is bounded in working time. */
  | { readonly do: "poll" | "merge"; readonly nth: number }
  /** `nth` counts the looks since it was last seen in the forge's merge queue. */
  | { readonly do: "follow-merge-queue"; readonly enters: boolean; readonly nth: number }
  | { readonly do: "leave-merge-queue" }
  /** `withAttempts` owes what this takes. For an attempt itself, it is the wait to be compared. */
  | { readonly do: "attempts" }
  | {
      readonly do: "restack";
      readonly onto: "base" | "branch";
      readonly branch: string;
      /** A queue's starting point, in place of the branch's tip. */
      readonly footing?: StartingPoint;
    }
  | { readonly do: "close"; readonly words: string | null }
  /** `again` is that the person has been told of this wait. */
  | {
      readonly do: "wait";
      readonly untilMs: number;
      readonly reason: Reason;
      readonly again?: true;
    }
  | { readonly do: "errand"; readonly brief: Brief }
  | { readonly do: "hook"; readonly stage: Stage; readonly when: "pre" | "post" }
  | { readonly do: "ask"; readonly topic: Topic }
  | { readonly do: "hold"; readonly reason: Reason; readonly conflict?: PickConflict };

export interface Move {
  readonly do: "move";
  readonly event: StatusEvent;
  readonly stage: Stage;
  readonly byHand?: true;
  /** The pre hook of the stage that this activates has passed. */
  readonly hooked?: true;
}

export type Todo =
  Work | Move | { readonly do: "end"; readonly ending: Ending; readonly retry: readonly Todo[] };

export interface Underway {
  readonly key: string;
  readonly work: Work;
  /** What follows it. Once that is used up, the progress map says what is next. */
  readonly rest: readonly Todo[];
  /** For an agent task. */
  readonly recipe: ContextPlan | null;
}

/** What has happened around a queued change between its intake and its turn. */
export interface Meanwhile {
  /** The base that the intake saw. */
  readonly since: string;
  /** The titles of the queue's changes that its base now holds. */
  readonly holds: readonly string[];
  readonly elsewhere: readonly ParentWork[];
}

export interface ChangeState {
  readonly run: string;
  readonly params: ChangeParams;
  readonly settings: Settings;

  readonly progress: Progress;
  /** How often each stage has become active. */
  readonly iterations: Readonly<Partial<Record<Stage, number>>>;
  readonly lane: Lane | null;
  /** The code is written with no plan, as in the quick lane or after a small intake. */
  readonly isPlanless: boolean;
  /** What its author calls work that has no intake. */
  readonly title: string | null;
  /** Null once an agent has been told. */
  readonly meanwhile: Meanwhile | null;
  readonly decisions: readonly Decision[];
  /** How many of those had been made when the work under way began. */
  readonly decided: number;
  /** A person's latest steering is `due` until an author is sent to the code, and `told` until that work is done. */
  readonly steering: "due" | "told" | null;
  /** The question for which the agent task under way waits. */
  readonly blockedOn: string | null;
  readonly underway: Underway | null;
  /** Counts the work begun, for keys. */
  readonly serial: number;
  readonly visits: Readonly<Record<string, number>>;
  readonly ending: Ending | null;
  /** What `resume --retry` does, for a change that failed. */
  readonly retry: readonly Todo[];

  readonly base: Base | null;
  readonly startTree: string | null;
  /** The worktree's first snapshot. The baseline is of that, whatever an intake has left since. */
  readonly startCommit: string | null;
  readonly baselined: boolean;
  /** When the intake stops waiting for the baseline that is under way. */
  readonly intakeAtMs: number | null;
  /** A baseline that the intake did not wait for, with its result once it has one. */
  readonly sideBaseline: { readonly key: string; readonly proof: Proof | null } | null;
  /** Its agents and their documents are there. Work with another origin has neither at first. */
  readonly prepared: boolean;
  readonly snapshot: Snapshot | null;
  readonly facts: SurveyFacts;
  /** Who may have touched the worktree since the last snapshot. */
  readonly drift: "nobody" | "hook" | "anybody";

  /** What the author owes before apply can finish; null once the code is ready to be proved. */
  readonly duty: Brief | null;
  /** The plan as the latest agent task found it. */
  readonly planBefore: BlobHash | null;
  readonly proof: Proof | null;
  /** Null until the author is shown a proof's gaps, which happens once at most. */
  readonly gapsShown: { readonly answer: string | null } | null;
  readonly reviews: readonly (Review & Reviewing["reviews"][number])[];
  readonly revisions: readonly Revision[];
  /** The latest rules that it has proposed. */
  readonly lessons: readonly string[];
  /** The tree that review passed, or `by-hand` if a person finished the review stage. */
  readonly approved: string | null;
  readonly cycles: number;
  /** Repairs since the last failed review, or since the gaps were shown. */
  readonly repairs: number;
  readonly fixCodeStreak: number;
  /** How often a hook has refused the message of the commit that is to be made. */
  readonly refusedMessages: number;
  readonly shipped: Shipped | null;
  readonly publication: Publication | null;
  readonly delivery: Delivery;
  /** Kept only by a change that has a folder to write it to. */
  readonly history: readonly HistoryEntry[];

  readonly memory: Memory;

  /** Absent until its attempts begin. */
  readonly attempts?: Attempts<OwnState>;
  readonly isAttempt?: true;
}

/** What each attempt has for itself. */
export interface OwnState extends Omit<ChangeState, "params" | "settings" | "attempts"> {}

export function siteOf({ params, settings }: ChangeState): Site {
  return { ...params.site, furnishing: { ...params.furnishing, setup: settings.setup } };
}

export function workspaceOf(state: ChangeState): Workspace {
  const { base, snapshot } = state;
  invariant(base && snapshot, "the worktree is made before it is used");
  return { ...siteOf(state), base, snapshot };
}

/** The commit that it offers. One that is being reworked still has its old commit, and offers none. */
export function offeredCommit({ shipped, progress }: ChangeState): string | undefined {
  return progress.ship === "pending" ? undefined : shipped?.commit;
}

/** The branch's name on the forge. */
export function offeredBranch({ params, delivery }: ChangeState): string {
  return (delivery.forge.kind !== "local" && params.adoption?.branch) || params.site.branch;
}

export function carriedRuns({ base }: ChangeState): string[] {
  return (base?.carries?.changes ?? []).map(({ run }) => run);
}

export function titleOf({ facts, title, params }: ChangeState): string {
  return facts.intake?.title ?? title ?? params.title;
}

/** The code is still all the person's own, and they are there to be asked before that changes. */
export function isHandedBack({ params, progress }: ChangeState): boolean {
  return params.adoption?.handsBack === true && progress.apply === "skipped";
}
