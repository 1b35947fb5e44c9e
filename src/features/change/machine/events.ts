import type { CommonEvent } from "../../../kernel/common-events.ts";
import type { Draft, Ending, EventTypes } from "../../../kernel/machine.ts";
import type { Mounted } from "../../../kernel/mount.ts";
import type { Answer } from "../../../kernel/waits.ts";
import type { AgentTaskEvent } from "../../../steps/agent-task.ts";
import type { BlobHash } from "../../../steps/context/prompt.ts";
import type { DecisionRecorded } from "../../../steps/decisions.ts";
import type { Proof } from "../../../steps/proof.ts";
import type { Published, Shipped } from "../../../steps/ship.ts";
import type { Base, Snapshot } from "../../../steps/workspace.ts";
import type { Chosen } from "./contracts.ts";
import { DELIVERY_EVENTS, type DeliveryEvent } from "./delivery.ts";
import type { ReworkAction } from "./documents/plan.ts";
import type { Progress, Stage, StatusEvent } from "./stages.ts";
import type {
  Brief,
  ChangeState,
  Lane,
  Meanwhile,
  Reloadable,
  Settings,
  Todo,
  Topic,
  Underway,
} from "./state.ts";
import type { DocumentFacts, Review, SurveyFacts } from "./survey.ts";

type OwnEvent =
  | DeliveryEvent
  | DecisionRecorded
  | { readonly type: "steering.given"; readonly words: BlobHash; readonly gist: string }
  | { readonly type: "work.named"; readonly title: string }
  | { readonly type: "lesson.proposed"; readonly text: string }
  | { readonly type: "message.refused" }
  | ({ readonly type: "queue.reached" } & Meanwhile)
  | { readonly type: "progress.adopted"; readonly progress: Progress }
  | {
      readonly type: "stage.moved";
      readonly event: StatusEvent;
      readonly stage: Stage;
      readonly changes: Partial<Progress>;
      readonly byHand: boolean;
    }
  | ({ readonly type: "work.began" } & Underway)
  | { readonly type: "work.ended" }
  | { readonly type: "base.resolved" | "base.replaced"; readonly base: Base }
  | { readonly type: "worktree.created"; readonly snapshot: Snapshot }
  | { readonly type: "baseline.taken" | "baseline.kept"; readonly proof: Proof }
  | { readonly type: "baseline.timed"; readonly untilMs: number }
  | { readonly type: "baseline.outlasted" | "baseline.cleared" }
  | { readonly type: "worktree.surveyed"; readonly snapshot: Snapshot; readonly facts: SurveyFacts }
  | { readonly type: "worktree.exposed"; readonly to: "hook" | "anybody" }
  | { readonly type: "documents.refreshed"; readonly facts: DocumentFacts }
  | { readonly type: "confidence.scored"; readonly score: number }
  | { readonly type: "question.answered"; readonly topic: Topic; readonly answer: Answer }
  | { readonly type: "agents.prepared"; readonly chosen: Chosen | null }
  | { readonly type: "config.reloaded"; readonly config: Reloadable }
  | { readonly type: "settings.changed"; readonly settings: Partial<Settings> }
  | {
      readonly type: "lane.chosen";
      readonly lane: Lane;
      readonly by: "task_count" | "flag" | "large_intake" | "small_intake" | "author" | "adoption";
      readonly tasks: number | null;
    }
  | { readonly type: "duty.assigned"; readonly duty: Brief }
  | {
      readonly type: "duty.done";
      readonly reply: BlobHash | null;
      readonly action: ReworkAction | null;
    }
  | { readonly type: "proof.taken"; readonly proof: Proof; readonly base?: string }
  | { readonly type: "gaps.shown" }
  | { readonly type: "gaps.answered"; readonly answer: string }
  | { readonly type: "review.given"; readonly review: Review }
  | { readonly type: "tree.approved"; readonly tree: string }
  | { readonly type: "commit.made"; readonly shipped: Shipped }
  | ({ readonly type: "branch.published" } & Published)
  | { readonly type: "snapshot.taken"; readonly snapshot: Snapshot }
  | { readonly type: "change.ended"; readonly ending: Ending; readonly retry: readonly Todo[] }
  | { readonly type: "change.reopened" };

export type ChangeEvent = OwnEvent | CommonEvent | Mounted<AgentTaskEvent<SurveyFacts>>;

export type ChangeDraft = Draft<ChangeState, ChangeEvent>;

export const CHANGE_EVENTS: EventTypes<OwnEvent> = {
  ...DELIVERY_EVENTS,
  "decision.recorded": true,
  "steering.given": true,
  "work.named": true,
  "lesson.proposed": true,
  "message.refused": true,
  "queue.reached": true,
  "progress.adopted": true,
  "snapshot.taken": true,
  "stage.moved": true,
  "work.began": true,
  "work.ended": true,
  "base.resolved": true,
  "base.replaced": true,
  "worktree.created": true,
  "baseline.taken": true,
  "baseline.timed": true,
  "baseline.outlasted": true,
  "baseline.kept": true,
  "baseline.cleared": true,
  "worktree.surveyed": true,
  "worktree.exposed": true,
  "documents.refreshed": true,
  "confidence.scored": true,
  "question.answered": true,
  "agents.prepared": true,
  "config.reloaded": true,
  "settings.changed": true,
  "lane.chosen": true,
  "duty.assigned": true,
  "duty.done": true,
  "proof.taken": true,
  "gaps.shown": true,
  "gaps.answered": true,
  "review.given": true,
  "tree.approved": true,
  "commit.made": true,
  "branch.published": true,
  "change.ended": true,
  "change.reopened": true,
};
