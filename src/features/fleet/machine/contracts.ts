import { effectKind } from "../../../kernel/effect.ts";
import type { Status } from "../../../kernel/run.ts";
import type { Notice } from "../../../steps/notice.ts";
import type {
  AgentState,
  Delivery,
  Keys,
  Prompt,
  Reply,
  Target,
} from "../../../steps/pane-prompt.ts";
import type { ChangeProgress, Enrolment, Item, Note, PaneLoss, Settings, Watch } from "./state.ts";

// None of these throws for what the world can do to it, because that would park the whole fleet.

interface OnServer {
  readonly socket: string | null;
}

export interface Failed {
  readonly error: string;
}

export type PaneReport = Pick<Enrolment, "pane" | "birth"> &
  (
    | {
        readonly fate: PaneLoss;
        /** How the run that it hosted stands. `running` is whatever needs no person to go on. */
        readonly run?: Status;
      }
    | (ChangeProgress & {
        readonly fate: null;
        readonly session: string;
        readonly hosts: string | null;
        readonly agent: AgentState | null;
        /** Null unless a hook said when. */
        readonly since: number | null;
        readonly prompt: Prompt | null;
        /** The rule of the never-approve list that the prompt meets. */
        readonly forbidden: string | null;
      })
  );

export interface LookSpec extends OnServer {
  readonly entries: readonly Enrolment[];
  readonly followed: readonly string[];
  readonly changes: readonly { readonly change: string; readonly stopStage: string | null }[];
}

export interface Look {
  readonly settings: Settings;
  readonly sightings: readonly PaneReport[];
  /** Workers of followed changes that are not enrolled yet. Each has a sighting too. */
  readonly workers: readonly Enrolment[];
  readonly changes: Readonly<Record<string, "working" | "resting" | "complete" | "ended">>;
}

/** One snapshot of the whole server. */
export const look = effectKind<LookSpec, Look | Failed>("fleet.look");

/** Never ends. It reports each time that an agent's hook rings. */
export const listen = effectKind<OnServer, never, null>("fleet.listen");

export interface Judgment {
  readonly class: "routine" | "strategic" | "undeterminable";
  readonly reply: Reply | null;
  readonly reason: string;
}

export const judge = effectKind<{ readonly prompt: Prompt }, Judgment | Failed>("fleet.judge");

export const sendKeys = effectKind<OnServer & Target & { readonly keys: Keys }, Delivery>(
  "fleet.send",
);

export const markWindow = effectKind<
  OnServer & Target & { readonly tracked: boolean },
  Failed | null
>("fleet.mark");

export interface Polled {
  /** No more than there is room for. */
  readonly items: readonly Item[];
  readonly waiting: number;
}

export const poll = effectKind<{ readonly watch: Watch }, Polled | Failed>("fleet.poll");

export interface Placement {
  readonly change: string;
  /** Null if it runs with no window. */
  readonly enrolment: Enrolment | null;
  /** The evidence for its session, or why it has no window. */
  readonly because: string;
}

export interface SpawnSpec extends OnServer {
  readonly watch: Watch;
  readonly item: Item;
  readonly entries: readonly Enrolment[];
  readonly session: string | null;
}

/** Doing it again finds the same change and the same window. */
export const spawn = effectKind<SpawnSpec, Placement | Failed>("fleet.spawn");

/** Gives the notes whose every ref has merged. */
export const recheck = effectKind<
  { readonly notes: readonly Note[] },
  { readonly merged: readonly string[]; readonly error: string | null }
>("fleet.recheck");

export const notify = effectKind<
  Notice,
  readonly { readonly channel: string; readonly error: string | null }[]
>("fleet.notify");
