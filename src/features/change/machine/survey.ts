import { effectKind } from "../../../kernel/effect.ts";
import type { Inspection, InspectionTarget } from "../../../steps/agent-task.ts";
import type { BlobHash } from "../../../steps/context/prompt.ts";
import type { Words } from "../../../steps/decisions.ts";
import type { Judgement } from "../../../steps/finding.ts";
import { MESSAGE_FILE } from "../../../steps/ship.ts";
import type { IntakeFacts } from "./documents/intake.ts";
import type { PlanFacts, ReworkAction } from "./documents/plan.ts";

export const DOCUMENTS = {
  intake: "intake.md",
  plan: "plan.md",
  result: "result.json",
  triage: "triage.json",
  message: MESSAGE_FILE,
} as const;

export const MEMORY_DIR = "docs/memory";

/** Where fab-kit keeps a project's rules, and its changes. */
export const PROJECT_DIR = "fab/project";
export const CHANGES_DIR = "fab/changes";

/** What a turn should have left behind. */
export type Expectation =
  | { readonly for: "nothing" | "plan" | "memory" }
  /** With `startTree`, the author may also have made the change. */
  | { readonly for: "intake"; readonly startTree?: string }
  /** It may judge these findings, by quoting from what the person has said. */
  | {
      readonly for: "verdict";
      readonly judges: readonly ToJudge[];
      readonly asked: readonly Words[];
    }
  /** A decision for each of these comments, and a changed tree if any is to be fixed. */
  | { readonly for: "triage"; readonly ids: readonly string[]; readonly startTree: string }
  | { readonly for: "message"; readonly refused: BlobHash }
  | { readonly for: "resolution"; readonly files: readonly string[] }
  | {
      readonly for: "tasks";
      /** The tree that the change started from. */
      readonly startTree: string;
      /** The plan as it was before this agent task. */
      readonly planBefore: BlobHash | null;
      /** The reply is an answer that people will read. */
      readonly keepsAnswer?: true;
      readonly isPlanless: boolean;
      /** The author may say that the job needs a plan after all. */
      readonly mayGrow: boolean;
      /** The person asked for this, and the author may refuse. */
      readonly mayDecline: boolean;
    };

/** A finding that changes what a test expects. */
export interface ToJudge {
  /** Its place in the list that the reviewer is shown, from 1. */
  readonly number: number;
  /** Names it in any proof of the same work. */
  readonly key: string;
}

export interface SurveyRequest {
  readonly expect: Expectation;
  /** The only folders that may have changed; other edits are set aside. Null allows any. */
  readonly mayChange: readonly string[] | null;
}

export interface Review {
  readonly passed: boolean;
  /** All findings, as Markdown. */
  readonly findings: BlobHash;
  readonly mustFix: number;
  readonly others: number;
  /** The first few of its gravest findings, clipped. */
  readonly headlines: readonly string[];
  /** The should-fix findings in full, as a list in JSON. Absent if there are none. */
  readonly shouldFix?: BlobHash;
  /** By the keys of the findings that it judged. Absent if there are none. */
  readonly judgements?: Readonly<Record<string, Judgement>>;
}

/** What the documents say. Each is null while its file is missing or malformed. */
export interface DocumentFacts {
  readonly intake: IntakeFacts | null;
  readonly plan: PlanFacts | null;
}

export interface SurveyFacts extends DocumentFacts {
  readonly hasMemory: boolean;
  readonly review: Review | null;
  /** The agent's reason, if it changed nothing and said that nothing needed changing. */
  readonly noChange: string | null;
  readonly action: ReworkAction | null;
  /** The agent's reply, clipped, where it is to be kept. */
  readonly answer?: string;
  /** The author's reason for not doing what the person asked, or for wanting a plan. */
  readonly declined?: string;
  readonly tooBig?: string;
  /** The author of a small intake says that it has made the change too, and files have changed. */
  readonly isApplied?: true;
  /** The commit subject that it gave in its reply. */
  readonly title?: string;
  /** The rule that its reply proposes. */
  readonly lesson?: string;
  /** What was decided about the comments in hand. */
  readonly triage?: BlobHash;
  /** The project's own files and its memory's index, and the topics that the intake names. */
  readonly briefing?: { readonly project: BlobHash | null; readonly topics: BlobHash | null };
}

/** Snapshots the worktree, reads the documents and judges them against what was expected. */
export const survey = effectKind<SurveyRequest & InspectionTarget, Inspection<SurveyFacts>>(
  "survey",
);
