import {
  bindSession,
  EMPTY_MEMORY,
  remember,
  type Session,
} from "../../../steps/context/memory.ts";
import type { BlobHash } from "../../../steps/context/prompt.ts";
import { withDecision } from "../../../steps/decisions.ts";
import type { Revision } from "../../../steps/reviewing.ts";
import type { Snapshot } from "../../../steps/workspace.ts";
import { decisionIn } from "./decisions.ts";
import { beginDelivery } from "./delivery.ts";
import type { ChangeEvent } from "./events.ts";
import { deliveryAfter } from "./evolve-delivery.ts";
import { entriesOf } from "./history.ts";
import { ALL_PENDING, activated } from "./stages.ts";
import { type ChangeParams, type ChangeState, offeredCommit, workspaceOf } from "./state.ts";
import { hearsSteering } from "./steering.ts";
import { DOCUMENTS, type SurveyFacts } from "./survey.ts";

const MAX_PROPOSED = 5;

type EventOf<Type extends ChangeEvent["type"]> = Extract<ChangeEvent, { type: Type }>;

export function begin(params: ChangeParams, run: string): ChangeState {
  const { adoption } = params;
  return {
    run,
    params,
    settings: params.settings,
    progress: ALL_PENDING,
    iterations: adoption?.iterations ?? {},
    lane: null,
    isPlanless: false,
    title: null,
    meanwhile: null,
    decisions: [],
    decided: 0,
    steering: null,
    blockedOn: null,
    underway: null,
    serial: 0,
    visits: {},
    ending: null,
    retry: [],
    base: adoption?.base ?? null,
    startTree: null,
    startCommit: null,
    baselined: false,
    intakeAtMs: null,
    sideBaseline: null,
    prepared: !params.origin,
    snapshot: null,
    facts: {
      intake: null,
      plan: null,
      hasMemory: false,
      review: null,
      noChange: null,
      action: null,
    },
    drift: adoption || params.briefed ? "anybody" : "nobody",
    duty: { for: "apply" },
    planBefore: null,
    proof: null,
    gapsShown: null,
    reviews: [],
    revisions: [],
    lessons: [],
    approved: null,
    cycles: 0,
    repairs: 0,
    fixCodeStreak: 0,
    refusedMessages: 0,
    shipped: null,
    publication: null,
    delivery: beginDelivery(params.shipping.forge, adoption?.head ?? null),
    history: [],
    memory: EMPTY_MEMORY,
  };
}

export function evolve(state: ChangeState, event: ChangeEvent): ChangeState {
  const delivered = deliveryAfter(state, event);
  const decision = decisionIn(state, event);
  const entries = "at" in event ? entriesOf(event, Number(event.at), state.history) : [];
  return {
    ...state,
    ...changed(state, event),
    ...(delivered && { delivery: { ...state.delivery, ...delivered } }),
    ...(decision && { decisions: withDecision(state.decisions, decision) }),
    ...(entries.length > 0 && { history: [...state.history, ...entries] }),
  };
}

function changed(state: ChangeState, event: ChangeEvent): Partial<ChangeState> {
  switch (event.type) {
    case "stage.moved":
      return moved(state, event);
    case "progress.adopted":
      return { progress: event.progress, ...(event.progress.apply === "done" && { duty: null }) };
    case "work.began": {
      const { key, work, rest, recipe } = event;
      const planBefore = state.snapshot?.documents[DOCUMENTS.plan] ?? null;
      const isHeard = work.do === "errand" && hearsSteering(work.brief);
      return {
        ...{ underway: { key, work, rest, recipe }, serial: state.serial + 1, planBefore },
        decided: state.decisions.length,
        steering: state.steering && isHeard ? "told" : state.steering,
      };
    }
    case "work.ended":
      return { underway: null, intakeAtMs: null, blockedOn: null };
    case "step.began":
      return { visits: { ...state.visits, [event.name]: event.visit } };
    case "step.ended": {
      const { name, outcome, summary } = event;
      const digest = { name, visit: state.visits[name] ?? 1, outcome, summary };
      const thread = event.key === state.sideBaseline?.key ? null : threadUnderway(state);
      const isTold = thread !== null && outcome === "succeeded";
      return { memory: remember(state.memory, digest, thread), ...(isTold && { meanwhile: null }) };
    }

    case "base.resolved":
      return { base: event.base };
    case "base.replaced":
      return { base: event.base, snapshot: null, baselined: false };
    case "worktree.created": {
      const { snapshot } = event;
      const { adoption } = state.params;
      // What passed review before it was adopted is not reviewed again until it is edited.
      const approved = adoption?.progress?.review === "done" ? snapshot.tree : null;
      const startTree = adoption?.base.tree ?? snapshot.tree;
      return { snapshot, startTree, startCommit: snapshot.commit, approved };
    }
    case "snapshot.taken":
      return { snapshot: event.snapshot, ...carried(state, event.snapshot) };
    case "baseline.taken": {
      // An agent that only runs the check has not thereby changed anything.
      const { snapshot } = workspaceOf(state);
      const furniture = [...new Set([...snapshot.furniture, ...event.proof.litter])];
      return { baselined: true, snapshot: { ...snapshot, furniture } };
    }
    case "baseline.timed":
      return { intakeAtMs: event.untilMs };
    case "baseline.outlasted": {
      const sideBaseline = state.underway && { key: state.underway.key, proof: null };
      return { underway: null, intakeAtMs: null, sideBaseline };
    }
    case "baseline.kept":
      return { sideBaseline: state.sideBaseline && { ...state.sideBaseline, proof: event.proof } };
    case "baseline.cleared":
      return { sideBaseline: null };
    case "agents.prepared":
      return { prepared: true, params: { ...state.params, ...event.chosen } };
    case "config.reloaded":
      return { params: { ...state.params, ...event.config } };
    case "worktree.surveyed":
      return surveyed(event);
    case "worktree.exposed":
      return { drift: event.to };
    case "documents.refreshed":
      return { facts: { ...state.facts, ...event.facts } };
    case "settings.changed": {
      const proof = event.settings.checks ? null : state.proof;
      return { settings: { ...state.settings, ...event.settings }, proof };
    }

    case "queue.reached": {
      const { since, holds, elsewhere } = event;
      return { meanwhile: { since, holds, elsewhere } };
    }
    case "steering.given":
      return { steering: "due" };
    case "lesson.proposed":
      return { lessons: [...state.lessons, event.text].slice(-MAX_PROPOSED) };
    case "work.named":
      return { title: event.title };

    case "lane.chosen": {
      const { lane, by } = event;
      const skipsPlan = state.isPlanless || lane === "quick" || by === "small_intake";
      return { lane, isPlanless: skipsPlan && by !== "author" };
    }
    case "duty.assigned": {
      const { duty } = event;
      if (duty.for === "rework") return { duty, cycles: state.cycles + 1, repairs: 0 };
      return { duty, repairs: state.repairs + Number(duty.for === "repair") };
    }
    case "duty.done":
      return {
        duty: null,
        ...(state.steering === "told" && { steering: null }),
        ...(state.duty?.for === "rework" && reworked(state, event)),
      };
    case "proof.taken":
      return { proof: event.proof };
    case "gaps.shown":
      // The code had passed, so what this turn breaks gets repairs of its own.
      return { gapsShown: { answer: null }, repairs: 0 };
    case "gaps.answered":
      return { gapsShown: { answer: event.answer } };
    case "review.given": {
      const { commit } = workspaceOf(state).snapshot;
      const review = { ...event.review, response: null, commit, revisions: state.revisions.length };
      return { reviews: [...state.reviews, review] };
    }
    case "revision.asked":
      return { revisions: [...state.revisions, revisionOf(state, event.words)] };
    case "tree.approved":
      return { approved: event.tree };
    case "commit.made":
      return { shipped: event.shipped, refusedMessages: 0 };
    case "message.refused":
      return { refusedMessages: state.refusedMessages + 1 };
    case "branch.published":
      return { publication: event.publication };
    case "forge.chosen":
      return { publication: null };
    case "change.revisited":
      return { publication: null, params: { ...state.params, watching: event.watching } };
    case "secrets.found":
      return { publication: null };
    case "commits.withdrawn":
    case "folder.written":
    case "fix.made":
      return { shipped: null, publication: null };
    case "change.restacked":
      return restacked(state, event);
    case "change.ended":
      return { ending: event.ending, retry: event.retry };
    case "change.reopened":
      return { ending: null, retry: [] };

    case "turn.connected":
      return bound(state, event.session);
    case "turn.began":
    case "turn.progressed":
      return {};
    case "turn.ended": {
      const { end, session } = event.result;
      if (end === "lost") return bound(state, null);
      return session ? bound(state, session) : {};
    }
    case "turn.inspected": {
      const hydrates = state.progress.hydrate === "active";
      const { inspection, next } = event;
      return {
        ...surveyed(inspection),
        ...(hydrates && carried(state, inspection.snapshot)),
        blockedOn: next.do === "ask" ? next.question : null,
      };
    }
    case "turn.answered":
      return { blockedOn: null };

    case "turn.deferred":
    case "decision.recorded":
    case "pull.seen":
    case "round.began":
    case "comments.triaged":
    case "comments.answered":
    case "conflicts.resolved":
    case "proof.accepted":
    case "secrets.allowed":
    case "merge.enqueued":
    case "merge.dequeued":
    case "merge.ordered":
    case "merge.declined":
    case "change.merged":
    case "change.rejected":
    case "turn.released":
    case "confidence.scored":
    case "question.answered":
    case "run.noted":
      return {};
  }
}

function moved(state: ChangeState, move: EventOf<"stage.moved">): Partial<ChangeState> {
  const progress = { ...state.progress, ...move.changes };
  const entered = activated(move.changes);
  const iterations = entered
    ? { ...state.iterations, [entered]: (state.iterations[entered] ?? 0) + 1 }
    : state.iterations;
  const approvedByHand = move.byHand && move.event === "finish" && move.stage === "review";
  return {
    progress,
    iterations,
    ...(entered === "apply" && { duty: state.duty ?? { for: "apply" } }),
    ...(progress.apply === "done" && state.progress.apply !== "done" && { duty: null }),
    ...(progress.review !== "done" && { approved: null }),
    ...(approvedByHand && { approved: "by-hand" }),
    ...(progress.ship === "pending" && { shipped: null, publication: null, refusedMessages: 0 }),
    ...(entered === "ship" && { shipped: null, publication: null }),
  };
}

function reworked(
  state: ChangeState,
  { reply, action }: EventOf<"duty.done">,
): Partial<ChangeState> {
  const last = state.reviews.at(-1);
  return {
    fixCodeStreak: action === "fix-code" ? state.fixCodeStreak + 1 : 0,
    reviews: last ? [...state.reviews.slice(0, -1), { ...last, response: reply }] : [],
  };
}

/** The code's approval carries over a step that can change only memory or the change's folder. */
function carried(
  { approved, snapshot, shipped }: ChangeState,
  { tree }: Snapshot,
): Partial<ChangeState> {
  const held =
    approved === snapshot?.tree || (approved !== "by-hand" && shipped?.tree === snapshot?.tree);
  return held ? { approved: tree } : {};
}

/** A clean move onto a newer base keeps the review. Any move voids the proof. */
function restacked(state: ChangeState, event: EventOf<"change.restacked">): Partial<ChangeState> {
  const { base, snapshot, head, conflicts, onto } = event;
  const isSame = onto === "base" && conflicts.length === 0;
  return {
    ...{ base, snapshot, startTree: base.tree, proof: null, publication: null },
    ...(isSame
      ? { shipped: head, ...carried(state, snapshot) }
      : { shipped: null, approved: null }),
  };
}

/** Of two commits with the same files it takes the snapshot, which a ref keeps alive. */
function revisionOf(state: ChangeState, words: BlobHash): Revision {
  const { base, snapshot } = workspaceOf(state);
  const offered = state.shipped?.tree === snapshot.tree ? undefined : offeredCommit(state);
  return { words, base: base.commit, commit: offered ?? snapshot.commit };
}

function surveyed(found: { snapshot: Snapshot; facts: SurveyFacts }): Partial<ChangeState> {
  return { snapshot: found.snapshot, facts: found.facts, drift: "nobody" };
}

function bound(state: ChangeState, session: Session | null): Partial<ChangeState> {
  const thread = threadUnderway(state);
  return thread === null ? {} : { memory: bindSession(state.memory, thread, session) };
}

function threadUnderway(state: ChangeState): string | null {
  return state.underway?.recipe?.record.thread ?? null;
}
