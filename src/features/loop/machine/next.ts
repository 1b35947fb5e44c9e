import { within } from "../../../kernel/glob.ts";
import { own } from "../../../kernel/record.ts";
import { channelTypes, hasStopped, roomOn, unread } from "./channels.ts";
import { BOUNDS, EXECUTOR, OWNER, SCOUT, SUPERVISOR } from "./definition.ts";
import type { Gap, Slice } from "./edges.ts";
import { type Correction, corrections } from "./queue.ts";
import {
  type Assignment,
  claimOf,
  closedOf,
  hasNode,
  isLastMilestone,
  type Job,
  type LoopState,
  mustConverge,
  nodeOf,
  rowsInPlay,
  standingOf,
} from "./state.ts";

// What each node has to do, from the edges alone.

export const areRowsClosed = (state: LoopState): boolean =>
  rowsInPlay(state).every(({ name }) => own(state.ledger.rows, name)?.closed);

/** Whether the milestone's work is done, so that what remains is to prove it or to wait. */
export function isMet(state: LoopState): boolean {
  const { ledger } = state;
  return (
    areRowsClosed(state) &&
    !ledger.gaps.some(({ blocking }) => blocking) &&
    corrections(state).length === 0 &&
    unread(state, OWNER, EXECUTOR).length === 0 &&
    ledger.refusedTree !== closedOf(state).tree &&
    !(isSwept(state) && ledger.sweep?.dry === 0)
  );
}

const isSwept = (state: LoopState): boolean => state.ledger.sweep?.tree === closedOf(state).tree;

export function needsSweep(state: LoopState): boolean {
  const isDry = isSwept(state) && (state.ledger.sweep?.dry ?? 0) >= BOUNDS.drySweeps;
  return state.params.definition.discover !== null && isLastMilestone(state) && !isDry;
}

export const isWaitingForAnswers = ({ ledger }: LoopState): boolean =>
  ledger.cards.length + ledger.pointers.length > 0;

const unaudited = (state: LoopState): number =>
  state.ledger.round - 1 - (standingOf(state, SUPERVISOR).seen?.round ?? 0);

const job = (
  kind: Job["for"],
  { item, paths, verify, context }: Slice,
  more?: Partial<Job>,
): Job => ({
  for: kind,
  slice: { item, paths, verify, context },
  gap: null,
  directive: null,
  ...more,
});

const forDirective = (it: Correction): Job =>
  job("directive", { ...it, item: it.action }, { directive: it.number, gap: it.gap });

const forGap = (gap: Gap | undefined): Job | null =>
  gap ? job("gap", gap, { gap: gap.id }) : null;

/** Null if the executor can only wait, which calls no model. */
export function assignmentFor(state: LoopState): Assignment | null {
  const { ledger, briefs, open } = state;
  if (open) return open.job;
  if (ledger.status !== "active") return null;
  if (hasNode(state, SUPERVISOR) && unaudited(state) >= BOUNDS.unaudited) return null;
  const free = ledger.gaps.filter(({ blockedOn }) => blockedOn === null);
  const untried = free.filter(({ tried }) => !tried);
  if (ledger.gate) {
    const { surface } = ledger;
    if (!surface || mustConverge(state)) return null;
    return forGap(untried.find(({ paths }) => within(surface, paths).length === 0));
  }
  if (unread(state, OWNER, EXECUTOR).length > 0) return { for: "plan" };

  const due = corrections(state);
  const redo = due.find(({ kind }) => kind === "redo");
  if (redo) return forDirective(redo);
  const answered = briefs.find(({ findings }) => findings);
  if (answered) return { for: "decide", brief: answered.id };
  if (mustConverge(state) && ledger.lastVerify !== null) {
    const item = "Remove what the latest rounds left duplicated or unused";
    return job("converge", { item, paths: ["**"], verify: ledger.lastVerify, context: [] });
  }
  if (due[0]) return forDirective(due[0]);
  if (ledger.slice && !isMet(state)) return job("slice", ledger.slice);
  const blocker = forGap(free.find(({ blocking }) => blocking));
  return blocker ?? (isWaitingForAnswers(state) ? forGap(untried[0]) : { for: "plan" });
}

/** A node with nothing new to read is not activated, however long its timer has been over. */
export function hasNews(state: LoopState, name: string): boolean {
  const { ledger, directives, briefs } = state;
  if (!state.closed || ledger.status === "closed" || hasStopped(state, name)) return false;
  if (name === SCOUT) return briefs.some(({ findings }) => !findings);
  if (name === SUPERVISOR && claimOf(state) !== null) return true;
  const { reads, writes } = nodeOf(state, name);
  const types = channelTypes(state);
  if (
    name !== SUPERVISOR &&
    writes.some((edge) => types[edge] === "signal" && roomOn(state, edge) === 0)
  )
    return false;
  const { seen } = standingOf(state, name);
  return reads.some((edge) => {
    if (Object.hasOwn(types, edge)) return unread(state, edge, name).length > 0;
    if (edge === "directives")
      return name !== SUPERVISOR && directives.last > (seen?.directive ?? 0);
    return ledger.round - 1 > (seen?.round ?? 0);
  });
}

/** The supervisor does not sit out its pause while the executor can do nothing, or a gate waits. */
export function isUrgent(state: LoopState, name: string): boolean {
  if (name !== SUPERVISOR) return false;
  return claimOf(state) !== null || (!state.lanes[EXECUTOR] && assignmentFor(state) === null);
}
