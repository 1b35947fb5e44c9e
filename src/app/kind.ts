import type { Effect, Handler } from "../kernel/effect.ts";
import type { RunListing, RunRecord } from "../kernel/engine.ts";
import { InputError, type Reason } from "../kernel/errors.ts";
import type { Command, Machine } from "../kernel/machine.ts";
import type { Remedy } from "../kernel/remedy.ts";
import type { Answer } from "../kernel/waits.ts";
import type { Offers, Situation } from "../steps/actions.ts";
import type { BlobHash } from "../steps/context/prompt.ts";
import type { Decision } from "../steps/decisions.ts";
import type { Reviewing } from "../steps/reviewing.ts";
import type { Publication } from "../steps/ship.ts";
import type { Site, Snapshot } from "../steps/workspace.ts";
import type { Home } from "./home.ts";
import type { Asked, RunView } from "./run-view.ts";
import type { Request } from "./trust/approvals.ts";
import type { Narrator } from "./views/line.ts";

/**
 * All that the rest of Drover knows of one kind of run. Lists call the plain members for thousands of
 * runs, so those read only the listing. The rest is loaded when it is first needed.
 */
export interface RunKind<App> extends Narrator {
  /** Its name in the journal, and the key of its part of a run's JSON. */
  readonly name: string;
  /** It is a record with no end, so it is in no list and has no part in a run's JSON. */
  readonly unlisted?: true;
  /** It makes a repository for itself, and works in none of the user's. */
  readonly ownsRepository?: true;
  /** It starts without asking whether it may push, since it never ships to a forge. */
  readonly skipsPushConsent?: true;

  describe(listing: RunListing, home: Home): Described;
  /** Where the morning's page puts it, if not in the usual place. Null leaves it out. */
  section?(listing: RunListing, around: Around): Section | null;
  /** What else that page says, given the listed runs of this kind and the time that it covers. */
  remarks?(app: App, listings: readonly RunListing[], sinceMs: number): Promise<Remark[]>;
  /** Whether its work has been merged, by its summary or by its view. */
  isMerged?(run: object): boolean;
  /** What it must be told, if it waits for that other run, once that has moved on. */
  afterOther?(listing: RunListing, other: string): Command | null;

  machine(): Promise<Machine>;
  handlers(app: App): Promise<Readonly<Record<string, Handler>>>;
  onWorkers?(): Promise<KindOnWorkers<App>>;
  files?(): Promise<KindFiles>;
  view?(): Promise<KindView<App>>;
  /** With a record, for that run as it stands. */
  control?(record?: RunRecord): Promise<KindControl<App>>;
}

/** How its own effects differ on a Temporal worker. */
export interface KindOnWorkers<App> {
  /** Handlers to use there in place of the usual ones. */
  handlers?(app: App): Readonly<Record<string, Handler>>;
  /** The effects that may have done part of their work if they began on a worker that was lost. */
  readonly unrepeatable?: readonly string[];
}

/** The files that a person writes to define one of its runs. */
export interface KindFiles {
  /**
   * What the file of that name asks a person to approve. Null if it is no file of this kind's.
   * The kinds are asked from the last in the list to the first.
   */
  requests(
    place: { readonly cwd: string; readonly env: NodeJS.ProcessEnv },
    name: string,
    flags: LoadFlags,
  ): Promise<readonly Request[] | null>;
}

/** What a person may give along with such a file. */
export interface LoadFlags {
  /** Each is `name=value`. */
  readonly input?: readonly string[] | undefined;
  readonly goal?: string | undefined;
  readonly model?: string | undefined;
  readonly effort?: string | undefined;
}

export interface Described {
  /** Its part of the run's JSON. Null for a damaged run, which has only what every summary has. */
  readonly facts: unknown;
  readonly files?: Readonly<Record<string, string>>;
  /** The runs that it drives, where they are not child runs. */
  readonly members?: readonly string[];
}

export type Section = "decisions" | "ready" | "failed" | "waiting" | "running";

export interface Remark extends Pick<Reason, "message" | "remedies"> {
  /** The id of what it is about. */
  readonly about: string;
}

export interface Around {
  readonly usual: Section | null;
  /** It has changed within the time that the page covers. */
  readonly isRecent: boolean;
  /** Whether another run is neither cancelled, merged nor archived. */
  isLive(run: string): boolean;
}

/** What is read from one run's state. */
export interface KindView<App> {
  /** What makes sense to do now, if not the usual. Whatever its machine would refuse is then dropped. */
  offers?(
    app: App,
    record: RunRecord,
    situation: Situation,
    run: Omit<RunView, "actions">,
  ): Offers | Promise<Offers>;
  /** Null for a run with no worktree of its own. */
  workspace?(record: RunRecord): Work | null;
  /** Where it would take up its work again, if not at its workspace's snapshot. */
  restarts?(app: App, record: RunRecord): Promise<Restart[] | null>;
  graph?(record: RunRecord): GraphView;
  shipped?(record: RunRecord): Publication | null;
  decisions?(record: RunRecord): readonly Decision[];
  /** What has been said of its code. */
  reviewing?(record: RunRecord): Reviewing | null;
  /** Stored texts that are among its files, by name. */
  blobs?(record: RunRecord): Readonly<Record<string, BlobHash | null | undefined>>;
  /** Corrects the view for what has happened outside the journal. */
  amend?(app: App, run: Omit<RunView, "actions">): Promise<Omit<RunView, "actions">>;
  /** Gives the view with `map` applied to each reason in its own part. */
  mapReasons?(run: RunView, map: (reason: Reason) => Reason): RunView;
  /** Writes the copies of its state that people and other tools read. */
  writeCopies?(app: App, record: RunRecord): Promise<void>;
  /** For a run on workers, once its files have come back to the machine that began it. */
  collected?(record: RunRecord): Promise<void>;
  /** The other run that one of its effects works through, if any. */
  through?(effect: Effect): string | undefined;
}

export interface Work {
  readonly site: Site;
  readonly snapshot: Snapshot | null;
  /** The ends of its diff. With no `tip`, that is the snapshot. */
  readonly base?: string | undefined;
  readonly tip?: string | undefined;
}

export interface Restart {
  readonly run: string;
  readonly worktree: string;
  readonly snapshot: Snapshot;
}

export type NodeState =
  | "pending"
  | "active"
  | "waiting"
  | "done"
  | "partially_succeeded"
  | "failed"
  | "skipped"
  | "cancelled"
  /** It succeeded, and its work was then left out. */
  | "discarded";

/** One item of a list that a node works through. */
export interface GraphItem {
  readonly name: string;
  readonly state: NodeState;
}

export interface GraphNode {
  readonly id: string;
  readonly label: string;
  readonly detail: string;
  readonly state: NodeState;
  readonly visits: number;
  /** The run that it stands for, if it is one. */
  readonly run?: string;
  readonly items?: readonly GraphItem[];
  /** It hands its items out, so each one's state is that of its whole branch. */
  readonly fansOut?: boolean;
}

export interface GraphEdge {
  readonly from: string;
  readonly to: string;
  readonly label: string;
  readonly taken: boolean;
  /** The run made this move although its graph has no such edge. */
  readonly jump?: boolean;
}

/** A run's machine or graph. An edge is taken only if the run's events say so. */
export interface GraphView {
  readonly nodes: readonly GraphNode[];
  readonly edges: readonly GraphEdge[];
  /** The run made moves whose edges its events do not tell. */
  readonly incomplete?: boolean;
}

/** What a person's commands do to it, where that is not the usual. */
export interface KindControl<App> {
  /** The flags of `resume` that it takes. Any other is refused. */
  readonly resumeFlags?: readonly ResumeFlag[];
  /** What else a person can do who gave one that it does not take. */
  insteadOfFlags?(id: string): Remedy;
  /** Gives the command, if that is not a bare `resume`. */
  resume?(app: App, record: RunRecord, request: ResumeRequest): Promise<Command>;
  /** Gives what to tell the person. */
  steer?(app: App, id: string, words: Steering): Promise<string>;
  /** These two give false to have the usual done after all. */
  pause?(app: App, record: RunRecord): Promise<boolean>;
  cancel?(app: App, record: RunRecord): Promise<boolean>;
  /** Takes back what would go on without the run. It is called before a cancel and after, and says if there was any. */
  withdraw?(app: App, record: RunRecord): Promise<boolean>;
  /** Throws if an answer no longer means what its question asked. */
  checkAnswer?(app: App, asked: Asked, answer: Answer): Promise<void>;
}

export interface ResumeRequest {
  readonly retry?: boolean | undefined;
  readonly lane?: string | undefined;
  readonly check?: string | undefined;
  readonly setup?: string | undefined;
  readonly force?: boolean | undefined;
  readonly reloadConfig?: boolean | undefined;
  readonly until?: string | undefined;
  /** Each a command, or a row's name, `=` and a command. */
  readonly verify?: readonly string[] | undefined;
}

/** Every kind takes `force`. */
export type ResumeFlag = Exclude<keyof ResumeRequest, "force">;

export interface Steering {
  readonly text: string;
  readonly step: string | null;
  /** It holds for the rest of the run. */
  readonly standing: boolean;
}

/** Throws for a kind that this build does not have. */
export function kindOf<Kind extends { readonly name: string }>(
  { kinds }: { readonly kinds: readonly Kind[] },
  { id, kind }: Pick<RunListing, "id" | "kind">,
): Kind {
  const found = kinds.find(({ name }) => name === kind);
  if (found) return found;
  throw new InputError(
    "unknown_kind",
    `Run ${id} is a ${kind}, which this Drover does not know. Upgrade Drover.`,
  );
}
