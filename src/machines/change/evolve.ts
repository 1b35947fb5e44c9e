import { bindSession, EMPTY_MEMORY, remember, type Session } from "../../context/memory.ts";
import { addTurn, NO_SPEND, NO_USAGE } from "../../steps/usage.ts";
import type { Snapshot } from "../../steps/workspace.ts";
import type { ChangeEvent } from "./events.ts";
import { ALL_PENDING, activated } from "./stages.ts";
import { type ChangeParams, type ChangeState, workspaceOf } from "./state.ts";
import { DOCUMENTS, type SurveyFacts } from "./survey.ts";

type EventOf<Type extends ChangeEvent["type"]> = Extract<ChangeEvent, { type: Type }>;

export function begin(params: ChangeParams, run: string): ChangeState {
  return {
    run,
    params,
    settings: params.settings,
    progress: ALL_PENDING,
    iterations: {},
    lane: null,
    underway: null,
    serial: 0,
    visits: {},
    ending: null,
    retry: [],
    base: null,
    startTree: null,
    baselined: false,
    snapshot: null,
    facts: {
      intake: null,
      plan: null,
      hasMemory: false,
      review: null,
      noChange: null,
      action: null,
    },
    drift: "nobody",
    duty: { for: "apply" },
    planBefore: null,
    proof: null,
    reviews: [],
    approved: null,
    cycles: 0,
    repairs: 0,
    fixCodeStreak: 0,
    shipped: null,
    publication: null,
    memory: EMPTY_MEMORY,
    spend: NO_SPEND,
    spending: null,
  };
}

export function evolve(state: ChangeState, event: ChangeEvent): ChangeState {
  return { ...state, ...changed(state, event) };
}

function changed(state: ChangeState, event: ChangeEvent): Partial<ChangeState> {
  switch (event.type) {
    case "stage.moved":
      return moved(state, event);
    case "work.began": {
      const { key, work, rest, recipe } = event;
      const planBefore = state.snapshot?.documents[DOCUMENTS.plan] ?? null;
      return { underway: { key, work, rest, recipe }, serial: state.serial + 1, planBefore };
    }
    case "work.ended": {
      // A turn that was dropped midway has still been paid for.
      const spend = state.spending ? addTurn(state.spend, state.spending) : state.spend;
      return { underway: null, spend, spending: null };
    }
    case "step.began":
      return { visits: { ...state.visits, [event.name]: event.visit } };
    case "step.ended": {
      const { name, outcome, summary } = event;
      const digest = { name, visit: state.visits[name] ?? 1, outcome, summary };
      return { memory: remember(state.memory, digest, threadUnderway(state)) };
    }

    case "base.resolved":
      return { base: event.base };
    case "worktree.created":
      return { snapshot: event.snapshot, startTree: event.snapshot.tree };
    case "baseline.taken": {
      // An agent that only runs the check has not thereby changed anything.
      const { snapshot } = workspaceOf(state);
      const furniture = [...new Set([...snapshot.furniture, ...event.proof.litter])];
      return { baselined: true, snapshot: { ...snapshot, furniture } };
    }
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

    case "lane.chosen":
      return { lane: event.lane };
    case "duty.assigned": {
      const { duty } = event;
      if (duty.for === "rework") return { duty, cycles: state.cycles + 1, repairs: 0 };
      return { duty, repairs: state.repairs + Number(duty.for === "repair") };
    }
    case "duty.done":
      return { duty: null, ...(state.duty?.for === "rework" && reworked(state, event)) };
    case "proof.taken":
      return { proof: event.proof };
    case "review.given":
      return { reviews: [...state.reviews, { ...event.review, response: null }] };
    case "tree.approved":
      return { approved: event.tree };
    case "commit.made":
      return { shipped: event.shipped };
    case "branch.published":
      return { publication: event.publication };
    case "change.ended":
      return { ending: event.ending, retry: event.retry };
    case "change.reopened":
      return { ending: null, retry: [] };

    case "turn.began":
      return { spending: NO_USAGE };
    case "turn.connected":
      return bound(state, event.session);
    case "turn.progressed":
      return { spending: event.usage };
    case "turn.ended": {
      const { end, session } = event.result;
      const spent = { spend: addTurn(state.spend, event.usage), spending: null };
      if (end === "lost") return { ...spent, ...bound(state, null) };
      return { ...spent, ...(session && bound(state, session)) };
    }
    case "turn.inspected":
      return { ...surveyed(event.inspection), ...hydrated(state, event.inspection.snapshot) };

    case "turn.deferred":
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
    ...(progress.ship === "pending" && { shipped: null, publication: null }),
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

/** Hydrate can change only the memory folder, so the code's approval carries over its turns. */
function hydrated(state: ChangeState, { tree }: Snapshot): Partial<ChangeState> {
  const carries = state.progress.hydrate === "active" && state.approved === state.snapshot?.tree;
  return carries ? { approved: tree } : {};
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
