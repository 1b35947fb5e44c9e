import type { CommonEvent } from "../../../kernel/common-events.ts";
import type { Reason } from "../../../kernel/errors.ts";
import type { Draft, Ending, EventTypes } from "../../../kernel/machine.ts";
import type { Mounted } from "../../../kernel/mount.ts";
import type { Permissions } from "../../../steps/agent.ts";
import type { AgentTaskEvent } from "../../../steps/agent-task.ts";
import type { DecisionRecorded } from "../../../steps/decisions.ts";
import type { Proof } from "../../../steps/proof.ts";
import type { Publication, Shipped } from "../../../steps/ship.ts";
import type { Base, Snapshot } from "../../../steps/workspace.ts";
import type { FileText, Returned, Written } from "./contracts.ts";
import type { Brief, Channel, Directives, Ledger, Round } from "./edges.ts";
import type { LoopState, NodeState, OpenRound, Work } from "./state.ts";

type OwnEvent =
  | {
      readonly type: "lane.began";
      readonly lane: string;
      readonly key: string;
      readonly work: Work;
      readonly name: string | null;
    }
  | { readonly type: "lane.ended"; readonly lane: string }
  | { readonly type: "sandbox.settled"; readonly permissions: Permissions }
  | { readonly type: "base.resolved"; readonly base: Base }
  | { readonly type: "worktree.created" | "worktree.restored"; readonly snapshot: Snapshot }
  | { readonly type: "worktree.spoiled" }
  | { readonly type: "ledger.written"; readonly changes: Partial<Ledger> }
  | { readonly type: "directives.written"; readonly changes: Partial<Directives> }
  | { readonly type: "briefs.written"; readonly briefs: readonly Brief[] }
  | { readonly type: "edge.written"; readonly edge: string; readonly channel: Channel }
  | { readonly type: "entry.archived"; readonly file: string; readonly text: FileText }
  | { readonly type: "files.written"; readonly written: Written }
  | { readonly type: "node.moved"; readonly node: string; readonly changes: Partial<NodeState> }
  | { readonly type: "round.advanced"; readonly open: OpenRound | null }
  | { readonly type: "round.ended"; readonly round: Round }
  | { readonly type: "fire.ended"; readonly dueAt: number }
  | { readonly type: "checkpoint.moved" | "milestone.began"; readonly commit: string }
  | { readonly type: "loop.halted"; readonly reason: Reason }
  | { readonly type: "loop.released"; readonly roundCap: number }
  /** Null withdraws it, and the commit that was made of it. */
  | { readonly type: "goal.proved"; readonly proof: Proof | null }
  | { readonly type: "rows.corrected"; readonly rows: Readonly<Record<string, string>> }
  | DecisionRecorded
  | { readonly type: "findings.allowed" }
  | { readonly type: "commit.made"; readonly shipped: Shipped }
  | {
      readonly type: "loop.ended";
      readonly ending: Ending;
      readonly publication: Publication | null;
    };

export type LoopEvent = OwnEvent | CommonEvent | Mounted<AgentTaskEvent<Returned>>;

export type LoopDraft = Draft<LoopState, LoopEvent>;

export const LOOP_EVENTS: EventTypes<OwnEvent> = {
  "lane.began": true,
  "lane.ended": true,
  "sandbox.settled": true,
  "base.resolved": true,
  "worktree.created": true,
  "worktree.restored": true,
  "worktree.spoiled": true,
  "ledger.written": true,
  "directives.written": true,
  "briefs.written": true,
  "edge.written": true,
  "entry.archived": true,
  "files.written": true,
  "node.moved": true,
  "round.advanced": true,
  "round.ended": true,
  "fire.ended": true,
  "checkpoint.moved": true,
  "milestone.began": true,
  "loop.halted": true,
  "loop.released": true,
  "goal.proved": true,
  "rows.corrected": true,
  "decision.recorded": true,
  "findings.allowed": true,
  "commit.made": true,
  "loop.ended": true,
};
