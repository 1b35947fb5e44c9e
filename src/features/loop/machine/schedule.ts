import { own } from "../../../kernel/record.ts";
import { count } from "../../../kernel/text.ts";
import { agentDetail } from "../../../steps/agent.ts";
import { isSandboxUnsettled } from "../../../steps/sandbox.ts";
import { beginStep, beginWork, halt } from "./acts.ts";
import { agentFor } from "./briefing.ts";
import { claimStall } from "./claims.ts";
import { advanceCommit } from "./commit.ts";
import { EXECUTOR, SCOUT } from "./definition.ts";
import type { LoopDraft } from "./events.ts";
import { foldDirectives } from "./fold.ts";
import {
  assignmentFor,
  hasNews,
  isMet,
  isUrgent,
  isWaitingForAnswers,
  needsSweep,
} from "./next.ts";
import {
  type Assignment,
  closedOf,
  FILES,
  type LoopState,
  rowsInPlay,
  standingOf,
  type Work,
} from "./state.ts";

/** Begins whatever is due. Nothing begins until the files show the edges as they are. */
export function proceed(draft: LoopDraft, at: number): void {
  if (draft.state.ending) return;
  if (!draft.state.halt) foldDirectives(draft, at);
  if (isCopying(draft)) return;
  if (!draft.state.lanes[EXECUTOR]) advanceExecutor(draft, at);
  if (draft.state.ending || isCopying(draft) || draft.state.halt) return;
  for (const node of Object.keys(draft.state.params.definition.nodes)) {
    const { state } = draft;
    if (node === EXECUTOR || Object.hasOwn(state.lanes, node) || !hasNews(state, node)) continue;
    const { dueAt, seat } = standingOf(state, node);
    // A checkout that a round has overtaken is made again, so that the ledger and the code agree.
    if (seat?.tree === closedOf(state).tree) beginTurn(draft, node, null);
    else if (seat || dueAt <= at || isUrgent(state, node)) {
      draft.add({ type: "node.moved", node, changes: { seat: closedOf(state) } });
      beginWork(draft, node, { do: "seat" });
    }
  }
}

function isCopying(draft: LoopDraft): boolean {
  const { stale, lanes } = draft.state;
  if (stale && !lanes[FILES]) beginWork(draft, FILES, { do: "files" });
  return FILES in draft.state.lanes;
}

function advanceExecutor(draft: LoopDraft, at: number): void {
  const { state } = draft;
  const { ledger, open, params } = state;
  const start = (work: Work, name?: string): void => beginWork(draft, EXECUTOR, work, name);
  if (state.mustRollBack) start({ do: "rollback" });
  else if (state.halt) return;
  else if (isSandboxUnsettled(params.sandboxGaps, state.permissions)) start({ do: "sandbox" });
  else if (!state.base) start({ do: "base" });
  else if (!state.closed) start({ do: "worktree" }, "worktree");
  else if (open?.attempt) start({ do: "probe" });
  else if (open) beginTurn(draft, EXECUTOR, open.job);
  else if (ledger.status === "closed") advanceCommit(draft);
  else {
    const row = unmeasured(state);
    const mayClaim = ledger.status === "active" && !ledger.gate;
    // The goal is judged before any cap, and before any new work.
    if (row) start({ do: "measure", row }, "measure");
    else if (mayClaim && isMet(state) && !isWaitingForAnswers(state))
      start({ do: needsSweep(state) ? "sweep" : "gate" }, needsSweep(state) ? "sweep" : "gate");
    else assign(draft, at);
  }
}

function unmeasured(state: LoopState): string | undefined {
  const { tree } = closedOf(state);
  return rowsInPlay(state).find(({ name }) => own(state.ledger.rows, name)?.tree !== tree)?.name;
}

function assign(draft: LoopDraft, at: number): void {
  const { state } = draft;
  const { ledger, roundCap, params } = state;
  const { limits } = params.definition;
  const assignment = assignmentFor(state);
  if (!assignment) return;
  if (ledger.idle >= limits.idleRounds) {
    if (!ledger.gate) claimStall(draft, at);
  } else if (ledger.round > roundCap) {
    if (ledger.gate) return;
    const message = `The loop has had its ${count(roundCap, "round")}, and the goal is not met. The work is kept, and resuming gives it ${limits.rounds} more.`;
    halt(draft, { code: "round_cap", message });
  } else if (standingOf(state, EXECUTOR).dueAt <= at) {
    if ("slice" in assignment)
      draft.add({ type: "round.advanced", open: { job: assignment, failures: 0, attempt: null } });
    beginTurn(draft, EXECUTOR, assignment);
  }
}

function beginTurn(draft: LoopDraft, node: string, assignment: Assignment | null): void {
  const brief = node === SCOUT ? draft.state.briefs.find(({ findings }) => !findings) : undefined;
  beginWork(draft, node, { do: "turn", assignment, brief: brief?.id ?? null }, node);
  const { key = "", briefing } = own(draft.state.lanes, node) ?? {};
  beginStep(draft, key, node, {
    ...agentDetail(agentFor(draft.state, node)),
    purpose: assignment?.for,
    context: briefing?.recipe.record,
  });
}
