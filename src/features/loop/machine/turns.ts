import { noted } from "../../../kernel/common-events.ts";
import { invariant, type Reason } from "../../../kernel/errors.ts";
import { without } from "../../../kernel/record.ts";
import { some } from "../../../kernel/text.ts";
import type { AgentTaskOutcome } from "../../../steps/agent-task.ts";
import {
  abandonRound,
  archive,
  changeGap,
  endWork,
  halt,
  raiseCard,
  recordDecision,
  registerGap,
  writeLedger,
} from "./acts.ts";
import { acknowledge, unread, writeChannel } from "./channels.ts";
import { confirmStall, crossRedLine, reopen } from "./claims.ts";
import { type DirectivesWrite, type LedgerWrite, RESULT_INVALID } from "./contracts.ts";
import { EXECUTOR, OWNER, pauseOf, SCOUT, SUPERVISOR } from "./definition.ts";
import type { Diff, Findings } from "./edges.ts";
import type { LoopDraft } from "./events.ts";
import { directiveId, findingsText, unfolded } from "./markdown.ts";
import { areRowsClosed } from "./next.ts";
import { amendStanding, isCorrection, issue } from "./queue.ts";
import { beginAttempt } from "./round.ts";
import { logRound, redResult } from "./round-end.ts";
import { type Assignment, nodeOf, type Seen, standingOf, type Underway } from "./state.ts";

// What each node's activation writes to its edges.

export function afterTurn(
  draft: LoopDraft,
  node: string,
  underway: Underway,
  { outcome, at }: { outcome: AgentTaskOutcome; at: number },
): void {
  const { work, briefing, returned } = underway;
  invariant(work.do === "turn" && briefing, "a turn has its briefing");
  const { seen } = briefing;
  const writes = outcome.succeeded ? returned?.writes : null;
  const wasSteered = unread(draft.state, OWNER, node).length > 0;
  // A verdict that was never given is still owed, and so is work on the owner's words.
  const isOwed = !writes && (node === EXECUTOR || node === SUPERVISOR);
  const activations = standingOf(draft.state, node).activations + 1;
  const rest =
    node === EXECUTOR ? {} : { seat: null, dueAt: at + pauseOf(nodeOf(draft.state, node)) };
  draft.add({
    type: "node.moved",
    node,
    changes: { ...rest, activations, ...(!isOwed && { seen }) },
  });
  // A round is bound to its slice and may be undone, so the owner's words wait for a plan.
  const mayAct = node !== EXECUTOR || work.assignment?.for === "plan";
  if (!isOwed) acknowledge(draft, node, mayAct ? seen.edges : without(seen.edges, OWNER));
  if (!outcome.succeeded) {
    afterFailure(draft, node, { reason: outcome.reason, brief: work.brief, at });
    return;
  }
  invariant(writes, "an errand succeeds only with a result");
  for (const [edge, texts] of Object.entries(writes.others)) writeChannel(draft, edge, texts);
  if (writes.ledger && work.assignment && returned?.diff) {
    endWork(draft, node, "succeeded", writes.ledger.summary);
    afterExecutor(draft, work.assignment, {
      write: writes.ledger,
      diff: returned.diff,
      wasSteered,
      at,
    });
  } else if (writes.directives) afterSupervisor(draft, writes.directives, seen);
  else if (writes.findings) {
    const { status, answer } = writes.findings;
    endWork(draft, node, status === "complete" ? "succeeded" : status, `${work.brief}: ${answer}`);
    deliver(draft, work.brief, writes.findings);
  } else
    endWork(draft, node, "succeeded", `wrote ${some(Object.keys(writes.others)) || "nothing"}`);
}

function afterFailure(
  draft: LoopDraft,
  node: string,
  { reason, brief, at }: { reason: Reason; brief: string | null; at: number },
): void {
  const isCapped = node === SCOUT && reason.code === "turn_timeout";
  endWork(draft, node, isCapped ? "partial" : "failed", reason.message);
  if (node === SCOUT) {
    const answer = isCapped ? "The scout reached its cap before it had an answer." : reason.message;
    deliver(draft, brief, { status: isCapped ? "partial" : "blocked", answer, text: null });
  } else if (node === EXECUTOR && reason.code === RESULT_INVALID) {
    const item = draft.state.open?.job.slice.item ?? "Plan the next slice";
    abandonRound(draft);
    draft.add({ type: "worktree.spoiled" });
    logRound(
      draft,
      { outcome: "failed", tag: null, item, change: "undone", evidence: reason.message },
      "idle",
      at,
    );
  } else if (node === EXECUTOR || node === SUPERVISOR) {
    // The agent's problem is not the loop's, so it counts as no round, and the edits stay.
    halt(draft, {
      code: reason.code,
      message: `${reason.message}\nThe work is kept, and resuming tries again.`,
    });
  } else draft.add(noted("node_failed", reason.message));
}

function deliver(draft: LoopDraft, id: string | null, findings: Findings): void {
  const briefs = draft.state.briefs.map((brief) =>
    brief.id === id ? { ...brief, findings } : brief,
  );
  draft.add({ type: "briefs.written", briefs });
}

function afterExecutor(
  draft: LoopDraft,
  assignment: Assignment,
  {
    write,
    diff,
    wasSteered,
    at,
  }: { write: LedgerWrite; diff: Diff; wasSteered: boolean; at: number },
): void {
  if (write.notes) writeLedger(draft, { notes: write.notes });
  for (const id of write.dropGaps) {
    archive(
      draft,
      "gaps",
      `- Dropped ${id}: ${draft.state.ledger.gaps.find((gap) => gap.id === id)?.item}`,
    );
    changeGap(draft, id, null);
  }
  for (const gap of write.gaps) registerGap(draft, { ...gap, blockedOn: null, tried: false });
  if (write.ask) raiseCard(draft, write.ask);
  if ("slice" in assignment) {
    beginAttempt(draft, write, diff, at);
    return;
  }
  if (diff.paths.length > 0) draft.add({ type: "worktree.spoiled" });
  if (write.next && wasSteered && areRowsClosed(draft.state)) {
    // Closed rows would raise the gate ahead of a slice, and the owner's wish would be dropped.
    registerGap(draft, { ...write.next, blocking: true, blockedOn: null, tried: false });
    writeLedger(draft, { slice: null });
  } else if (write.next !== undefined) writeLedger(draft, { slice: write.next });
  if (assignment.for === "decide") consume(draft, assignment.brief, write.decision ?? "");
  else if (
    !write.next &&
    !write.ask &&
    !wasSteered &&
    !write.gaps.some(({ blocking }) => blocking)
  ) {
    const round = {
      tag: null,
      item: "Plan the next slice",
      change: "no file changed",
      evidence: write.summary,
    };
    logRound(draft, { ...round, outcome: "idle" }, "idle", at);
  }
}

/** The decision, the archived findings and the cleared pointer are one commit. */
function consume(draft: LoopDraft, id: string, decision: string): void {
  const { briefs, ledger } = draft.state;
  const brief = briefs.find((it) => it.id === id);
  invariant(brief, "a pointer has its brief");
  archive(draft, `findings-${id}`, findingsText(brief));
  draft.add({ type: "briefs.written", briefs: briefs.filter((it) => it !== brief) });
  writeLedger(draft, { pointers: ledger.pointers.filter((it) => it.brief !== id) });
  recordDecision(draft, id, decision);
}

function afterSupervisor(draft: LoopDraft, write: DirectivesWrite, seen: Seen): void {
  amendStanding(draft, write.standing, write.retire);
  const issued = issue(draft, write.issue);
  const names = issued.map((it) => `${directiveId(it)} ${it.kind}`).join(", ");
  endWork(draft, SUPERVISOR, "succeeded", `${names || "no directive"}: ${write.summary}`);
  if (write.ask) raiseCard(draft, write.ask);
  if (issued.some(isCorrection)) {
    reopen(draft);
    if (draft.state.ledger.stopped) writeLedger(draft, { stopped: null });
  }
  const { state } = draft;
  const doubts = [...unfolded(state), ...state.directives.deferred].some(
    ({ kind }) => kind === "redo",
  );
  // A full queue must not keep a confirmed stall from halting the loop.
  const unheard = state.directives.deferred.find(
    (it) => it.kind === "accept" && issued.includes(it),
  );
  if (unheard && state.ledger.status === "stalled") confirmStall(draft, write.summary);
  if (write.breach) {
    // A halt's reason is gone once it is resumed, and the work that crossed the line is not.
    const what = `The supervisor found a red line crossed: ${write.breach}`;
    archive(draft, "rounds", `- ${what}`);
    writeLedger(draft, { red: redResult(what) });
    crossRedLine(draft, write.breach);
  } else if (!doubts) draft.add({ type: "checkpoint.moved", commit: seen.commit });
}
