import { noted, noteOf } from "../../../kernel/common-events.ts";
import type { Reason } from "../../../kernel/errors.ts";
import { own } from "../../../kernel/record.ts";
import { remedy } from "../../../kernel/remedy.ts";
import { clip } from "../../../kernel/text.ts";
import type { FileText } from "./contracts.ts";
import { BOUNDS, EXECUTOR, numbered, pauseOf } from "./definition.ts";
import type { Ask, Card, Gap, Ledger } from "./edges.ts";
import type { LoopDraft } from "./events.ts";
import { nodeOf, type Work } from "./state.ts";

// The small moves that every decision is made of.

export function writeLedger(draft: LoopDraft, changes: Partial<Ledger>): void {
  draft.add({ type: "ledger.written", changes });
}

export function archive(draft: LoopDraft, file: string, text: FileText): void {
  draft.add({ type: "entry.archived", file: `archive/${file}.md`, text });
}

export function beginStep(
  draft: LoopDraft,
  key: string,
  name: string,
  detail?: Record<string, unknown>,
): void {
  const visit = (own(draft.state.visits, name) ?? 0) + 1;
  draft.add({ type: "step.began", key, name, visit, ...(detail && { detail }) });
}

export function endStep(
  draft: LoopDraft,
  key: string,
  name: string,
  outcome: string,
  summary: string,
): void {
  draft.add({ type: "step.ended", key, name, outcome, summary: clip(summary, 400) });
}

/** With a name, the work is also a step that `show` lists. */
export function beginWork(
  draft: LoopDraft,
  lane: string,
  work: Work,
  name: string | null = null,
): void {
  const key = `${work.do}-${draft.state.serial + 1}`;
  draft.add({ type: "lane.began", lane, key, work, name });
  if (name !== null && work.do !== "turn") beginStep(draft, key, name);
}

export function endWork(draft: LoopDraft, lane: string, outcome = "succeeded", summary = ""): void {
  const underway = own(draft.state.lanes, lane);
  if (!underway) return;
  if (underway.step !== null) endStep(draft, underway.key, underway.step, outcome, summary);
  draft.add({ type: "lane.ended", lane });
}

/** Nothing new begins until the owner resumes the run. */
export function halt(draft: LoopDraft, reason: Reason): void {
  if (draft.state.halt) draft.add(noteOf(reason));
  else draft.add({ type: "loop.halted", reason });
}

/** Ends the round under way with no trace in the worktree. */
export function abandonRound(draft: LoopDraft): void {
  const { open, lanes } = draft.state;
  const doing = lanes[EXECUTOR]?.work.do;
  if (!open && doing !== "turn") return;
  if (doing === "turn" || doing === "probe") endWork(draft, EXECUTOR, "stopped");
  if (open?.attempt) endStep(draft, open.attempt.step, "verify", "stopped", "");
  draft.add({ type: "round.advanced", open: null }, { type: "worktree.spoiled" });
}

export function endFire(draft: LoopDraft, at: number): void {
  draft.add({ type: "fire.ended", dueAt: at + pauseOf(nodeOf(draft.state, EXECUTOR)) });
}

export function raiseCard(draft: LoopDraft, ask: Ask, grants: Card["grants"] = null): string {
  const { cards, lastCard } = draft.state.ledger;
  const same = cards.find(({ question }) => question === ask.question);
  if (same) return same.id;
  const id = numbered("OB", lastCard + 1);
  writeLedger(draft, { cards: [...cards, { ...ask, id, grants }], lastCard: lastCard + 1 });
  const message = `${id} asks you: ${ask.question}`;
  const remedies = [remedy("Answer it", "answer_step", { id: draft.state.run, step: id })];
  draft.add(noteOf({ code: "card_raised", message, remedies }));
  return id;
}

/** In a full register a blocking gap takes the place of one that is not, or the gate would not wait for it. */
export function registerGap(draft: LoopDraft, gap: Omit<Gap, "id">): void {
  const { gaps, lastGap } = draft.state.ledger;
  const all = [...gaps, { ...gap, id: numbered("GAP", lastGap + 1) }];
  const spare =
    all.length > BOUNDS.gaps ? (all.findLast((it) => !it.blocking) ?? all.at(-1)) : null;
  writeLedger(draft, { gaps: all.filter((it) => it !== spare), lastGap: lastGap + 1 });
  if (!spare) return;
  archive(draft, "gaps", `- Not registered, for want of room: ${spare.item}`);
  draft.add(
    noted("gaps_full", `The gap register is full, so this is in the archive: ${spare.item}`),
  );
}

export function changeGap(draft: LoopDraft, id: string, changes: Partial<Gap> | null): void {
  const gaps = draft.state.ledger.gaps.flatMap((gap) => {
    if (gap.id !== id) return gap;
    return changes ? { ...gap, ...changes } : [];
  });
  writeLedger(draft, { gaps });
}

/** Records a decision, and frees the gaps that waited for it. */
export function recordDecision(draft: LoopDraft, on: string, text: string): void {
  const { decisions, gaps } = draft.state.ledger;
  const line = `${on}: ${text}`;
  archive(draft, "decisions", `- ${line}`);
  writeLedger(draft, {
    decisions: [...decisions, line].slice(-BOUNDS.decisions),
    gaps: gaps.map((gap) => (gap.blockedOn === on ? { ...gap, blockedOn: null } : gap)),
  });
}
