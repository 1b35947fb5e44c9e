import type { Remedy } from "../../../kernel/remedy.ts";
import type { Notice } from "../../../steps/notice.ts";
import type { AgentState, Delivery, Keys, Prompt, Target } from "../../../steps/pane-prompt.ts";
import type { WatchTerms } from "../../../steps/watch.ts";

export interface Settings {
  readonly tickMs: number;
  /** While an agent waits on a person. */
  readonly fastTickMs: number;
  readonly stuckMs: number;
  /** No channel is set, so a notification reaches nobody. */
  readonly isSilent?: true;
}

/** Why a pane no longer holds what was enrolled, gravest first. */
export type PaneLoss = "pane_death" | "pane_mismatch" | "agent_exited";

/** How far a change has come. */
export interface ChangeProgress {
  readonly stage: string | null;
  /** It is at or past its stop stage, or else through review-pr. */
  readonly complete: boolean;
  readonly pr: string | null;
  readonly queued: boolean;
}

/** What the last look found of a pane. */
export interface Seen extends ChangeProgress {
  readonly fate: PaneLoss | null;
  readonly agent: AgentState | null;
  /** When the agent came to be in that state. */
  readonly since: number;
}

export interface Enrolment {
  readonly pane: string;
  /** Tells this pane from a later one that tmux gives the same id. */
  readonly birth: string;
  /** A `host` runs Drover itself, a `worker` one turn of a run, and an `agent` anything else. */
  readonly role: "agent" | "host" | "worker";
  /** The program that keys are meant for. */
  readonly occupant: string;
  readonly change: string | null;
  /** The change that the pane itself showed then, where `change` may be one that a person named. */
  readonly hosts: string | null;
  readonly repo: string | null;
  readonly branch: string | null;
  readonly session: string;
  readonly stopStage: string | null;
  readonly spawnedBy: string | null;
  readonly autoAnswer: boolean;
}

export interface Asking {
  readonly prompt: Prompt;
  /** `left_open` gets the default in time, and `escalated` never does. */
  readonly status: "judging" | "answering" | "left_open" | "escalated";
  readonly why: string | null;
  /** When the screen last changed. */
  readonly since: number;
}

export interface Entry extends Enrolment {
  readonly enrolledAt: number;
  readonly transitionAt: number;
  readonly seen: Seen;
  readonly asking: Asking | null;
  /** Answers in a row that were dropped because the screen had changed. */
  readonly misses?: number;
  /** How far a stall in this stage has been taken. */
  readonly stall: "nudged" | "flagged" | null;
}

export interface Spawned {
  readonly item: string;
  readonly change: string;
  /** It only waits for reviewers, and so does not count against the limit. */
  readonly resting: boolean;
}

export interface Watch extends WatchTerms {
  readonly name: string;
  readonly enabled: boolean;
  /** Where its changes went before it was given another target. */
  readonly formerRepos?: readonly string[];
  readonly known: readonly string[];
  readonly completed: readonly string[];
  readonly active: readonly Spawned[];
  /** New items that the last poll had no room for. */
  readonly waiting: number;
  readonly checkedAt: number | null;
  readonly error: string | null;
  readonly failures: number;
}

export interface Item {
  readonly id: string;
  readonly title: string;
  readonly url: string | null;
  /** The id that its change gets. */
  readonly change: string;
  /** The blob of its request. */
  readonly text: string;
}

export const NOTE_KINDS = ["dependency_wait", "phase_plan", "coordination", "correction"] as const;

export interface Note {
  readonly id: string;
  readonly kind: (typeof NOTE_KINDS)[number];
  readonly text: string;
  readonly refs: readonly string[];
  /** Where a ref such as `#12` is looked up. */
  readonly repo: string | null;
  readonly createdAt: number;
  readonly updatedAt: number;
  readonly resolvedAt: number | null;
}

export type Job =
  | { readonly do: "look"; readonly tick: boolean }
  | { readonly do: "judge"; readonly pane: string; readonly prompt: Prompt }
  | ({ readonly do: "send"; readonly keys: Keys; readonly ticket: string | null } & Target)
  | ({ readonly do: "mark"; readonly name: string; readonly tracked: boolean } & Target)
  | { readonly do: "poll"; readonly watch: string }
  | { readonly do: "spawn"; readonly watch: string; readonly items: readonly Item[] }
  | { readonly do: "recheck" }
  | { readonly do: "notify"; readonly notice: Notice };

export interface Delta {
  readonly kind: PaneLoss | "completion" | "stage_advance" | "review_fail";
  readonly pane: string;
  readonly change: string | null;
  readonly message: string;
}

export interface Tick {
  readonly count: number;
  readonly at: number;
  readonly deltas: readonly Delta[];
}

/** What came of a command, for the process that waits on it. */
export interface Outcome {
  readonly code: Delivery["outcome"] | "added";
  readonly message: string;
  readonly remedies?: readonly Remedy[];
}

export interface FleetState {
  /** Null for the fleet of no tmux server, which has only watches and notes. */
  readonly socket: string | null;
  /** An operator runs it. Without one nothing is on a clock, and nothing is removed unasked. */
  readonly served: boolean;
  readonly settings: Settings;
  readonly tick: Tick;
  readonly entries: Readonly<Record<string, Entry>>;
  /** It outlives an entry, until a person forgets it. */
  readonly branches: Readonly<Record<string, { branch: string | null; repo: string | null }>>;
  /** The changes whose workers are enrolled as they appear. */
  readonly followed: readonly string[];
  /** Where the last spawn went. */
  readonly session: string | null;
  readonly watches: Readonly<Record<string, Watch>>;
  readonly notes: readonly Note[];
  readonly notesIssued: number;
  readonly jobs: Readonly<Record<string, Job>>;
  readonly jobsBegun: number;
  /** A look that must follow the one under way. */
  readonly again: "look" | "tick" | null;
  /** Looks that followed from answers since a hook or a tick last asked for one. */
  readonly followUps: number;
  /** What is failing and has been logged, so that it is logged once. */
  readonly troubles: readonly string[];
  /** What the latest commands came to, for the processes that wait on them. */
  readonly outcomes: readonly (Outcome & { readonly ticket: string })[];
}

export const nameOf = ({ change, pane }: Pick<Entry, "change" | "pane">): string => change ?? pane;

export function hasJob(state: FleetState, test: (job: Job) => boolean): boolean {
  return Object.values(state.jobs).some(test);
}

export function awaitedMerges({ notes }: FleetState): Note[] {
  return notes.filter(
    ({ kind, refs, resolvedAt }) =>
      kind === "dependency_wait" && refs.length > 0 && resolvedAt === null,
  );
}

/** Something needs the clock. */
export function isTracking(state: FleetState): boolean {
  const watches = Object.values(state.watches).filter((it) => it.enabled || it.active.length > 0);
  return [Object.keys(state.entries), state.followed, watches, awaitedMerges(state)].some(
    (list) => list.length > 0,
  );
}

export function isStuck({ seen, asking, role }: Entry, { stuckMs }: Settings, at: number): boolean {
  const rests = seen.fate === null && seen.agent === "idle" && asking === null;
  const isUnfinished = role === "agent" && seen.stage !== null && !seen.complete;
  return rests && isUnfinished && at - seen.since > stuckMs;
}

export function intervalMs({ entries, settings }: FleetState): number {
  const waits = Object.values(entries).some(({ seen }) => !seen.fate && seen.agent === "waiting");
  return waits ? Math.min(settings.fastTickMs, settings.tickMs) : settings.tickMs;
}
