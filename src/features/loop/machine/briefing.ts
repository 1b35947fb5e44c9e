import { invariant } from "../../../kernel/errors.ts";
import { own } from "../../../kernel/record.ts";
import { type Agent, allowing } from "../../../steps/agent.ts";
import { bindSession, EMPTY_MEMORY } from "../../../steps/context/memory.ts";
import { type ContextPlan, chooseContextPlan } from "../../../steps/context/plan.ts";
import type { Text } from "../../../steps/context/prompt.ts";
import { type Decision, decisionsText } from "../../../steps/decisions.ts";
import { withFallback } from "../../../steps/sandbox.ts";
import { channelOf, channelTypes, roomOn, unread } from "./channels.ts";
import type { Mandate } from "./contracts.ts";
import {
  BOUNDS,
  BUILT_IN_EDGES,
  EXECUTOR,
  isBuiltIn,
  OWNER,
  SCOUT,
  SUPERVISOR,
} from "./definition.ts";
import {
  bullets,
  directiveId,
  directiveLines,
  directivesText,
  entriesText,
  findingsText,
  ledgerText,
  roundLine,
  sliceLines,
  unfolded,
} from "./markdown.ts";
import {
  type Assignment,
  type Briefing,
  claimOf,
  closedOf,
  hasNode,
  isLastMilestone,
  type LoopState,
  nodeOf,
  rowsInPlay,
  standingOf,
  type Work,
} from "./state.ts";

// The Law: a prompt is made of the node's read-set and the declaration, and of nothing else.

type Turn = Work & { do: "turn" };

export function briefingFor(state: LoopState, name: string, turn: Turn): Briefing {
  const node = nodeOf(state, name);
  const { commit } = standingOf(state, name).seat ?? closedOf(state);
  const channels = node.reads.filter((edge) => Object.hasOwn(channelTypes(state), edge));
  const mandate = mandateFor(state, name, turn);
  const ownEdges = Object.entries(mandate.writes)
    .filter(([edge]) => !Object.hasOwn(BUILT_IN_EDGES, edge))
    .map(([edge, type]) =>
      type === "state"
        ? `"${edge}": one text, which replaces what that edge holds`
        : `"${edge}": a list of at most ${mandate.signalRoom[edge]} messages, which are appended`,
    );
  return {
    task: [
      { template: `loop-${isBuiltIn(name) ? name : "node"}`, values: { node: name } },
      node.prompt,
      ownEdges.length > 0 ? { template: "loop-edges", values: { edges: bullets(ownEdges) } } : "",
      charter(state),
      ...node.reads.map((edge) => reading(state, { name, edge, turn, commit })),
      agentTaskText(state, name, turn),
    ],
    mandate,
    recipe: contextPlanFor(state, name),
    seen: {
      round: state.ledger.round - 1,
      directive: state.directives.last,
      commit,
      edges: Object.fromEntries(channels.map((edge) => [edge, channelOf(state, edge).last])),
    },
  };
}

export function agentFor(state: LoopState, node: string): Agent {
  const { agents, sandboxGaps, checks } = state.params;
  const frozen = own(agents, node);
  invariant(frozen, `no agent was resolved for ${node}`);
  const commands = [...checks.map((it) => it.command), ...rowsInPlay(state).map((it) => it.verify)];
  return withFallback(allowing(frozen, commands), sandboxGaps, state.permissions);
}

function contextPlanFor(state: LoopState, node: string): ContextPlan {
  const { session, params } = state;
  const agent = agentFor(state, node);
  if (node !== EXECUTOR || params.cold)
    return chooseContextPlan({ fidelity: "truncate", thread: null }, agent, EMPTY_MEMORY);
  const memory = session ? bindSession(EMPTY_MEMORY, node, session) : EMPTY_MEMORY;
  return chooseContextPlan({ fidelity: "full", thread: node }, agent, memory);
}

const tagged = (tag: string, body: Text): Text => (body ? [`<${tag}>`, body, `</${tag}>`] : "");

function charter({ params }: LoopState): Text {
  const { goal, redLines, ownerOnly, context } = params.definition;
  const where = (paths: readonly string[]): string =>
    paths.length > 0 ? ` (${paths.join(", ")})` : "";
  return [
    tagged("goal", goal),
    tagged("red-lines", bullets(redLines.map(({ rule, paths }) => rule + where(paths)))),
    tagged("owner-only", bullets(ownerOnly.map(({ name, paths }) => name + where(paths)))),
    tagged("context-index", bullets(Object.entries(context).map(([id, text]) => `${id}: ${text}`))),
  ];
}

function reading(
  state: LoopState,
  read: { name: string; edge: string; turn: Turn; commit: string },
): Text {
  const { name, edge, turn, commit } = read;
  switch (edge) {
    case "ledger":
      return tagged(edge, ledgerText(state).trim());
    case "directives":
      return tagged(edge, directivesText(state).trim());
    case "ambient":
      return state.params.definition.ambient.map((text) => tagged(edge, text));
    case "diff":
      return tagged(edge, { diff: { from: diffStart(state, name), to: commit } });
    case "findings": {
      // The executor gets findings only through the pointer that it has come back to.
      const wanted = turn.assignment?.for === "decide" ? turn.assignment.brief : null;
      return state.briefs
        .filter(({ id, findings }) => findings && (name !== EXECUTOR || id === wanted))
        .map((brief) => tagged(edge, findingsText(brief)));
    }
    case OWNER: {
      const fresh = unread(state, edge, name);
      const isFresh = ({ words }: Decision): boolean =>
        fresh.some(({ text }) => text === words || text.endsWith(`is answered: ${words}`));
      return [
        tagged("said-earlier", decisionsText(state.decisions.filter((it) => !isFresh(it)))),
        tagged("from-the-owner", entriesText(fresh)),
      ];
    }
    default: {
      const isState = channelTypes(state)[edge] === "state";
      const latest = channelOf(state, edge).entries[0]?.text ?? "";
      const text = isState ? latest : entriesText(unread(state, edge, name));
      return tagged(`edge-${edge}`, text);
    }
  }
}

function diffStart(state: LoopState, node: string): string {
  const { base, milestoneStart, ledger } = state;
  invariant(base && milestoneStart, "the base is resolved first");
  if (node !== SUPERVISOR || !ledger.gate)
    return standingOf(state, node).seen?.commit ?? base.commit;
  return isLastMilestone(state) ? base.commit : milestoneStart;
}

function agentTaskText(state: LoopState, node: string, { assignment, brief }: Turn): Text {
  if (assignment) return tagged("assignment", assignmentText(state, assignment));
  const order = state.briefs.find(({ id }) => id === brief)?.order;
  if (order) {
    const cap = `Cap: you are stopped after ${Math.round((order.capMs ?? 0) / 1000)} seconds`;
    const context = order.context.map((id) => `Context: ${id}`);
    return tagged("brief", bullets([...directiveLines({ ...order, number: 0 }), ...context, cap]));
  }
  if (node !== SUPERVISOR) return "";
  const audited = standingOf(state, node).seen?.round ?? 0;
  const rounds = state.rounds.filter(({ number }) => number > audited).map(roundLine);
  const boundary = claimOf(state);
  const template = state.ledger.status === "stalled" ? "loop-stall" : "loop-gate";
  const what = isLastMilestone(state) ? "the whole goal" : "this milestone";
  return [
    tagged("unaudited-rounds", bullets(rounds)),
    boundary ? tagged("claim", { template, values: { boundary, what } }) : "",
  ];
}

function assignmentText(state: LoopState, assignment: Assignment): Text {
  if (assignment.for === "plan") return { template: "loop-plan" };
  if (assignment.for === "decide")
    return { template: "loop-decide", values: { brief: assignment.brief } };
  const { slice, directive, gap } = assignment;
  const failures = state.open?.failures ?? 0;
  const source = directive === null ? gap : directiveId({ number: directive });
  return [
    `Round ${state.ledger.round}${source ? `, for ${source}` : ""}.`,
    assignment.for === "converge" ? { template: "loop-converge" } : "",
    bullets(sliceLines(slice)),
    state.ledger.gate
      ? "The milestone is under audit: leave every file that it changed alone."
      : "",
    failures > 0
      ? `This is attempt ${failures + 1} of ${BOUNDS.attempts}. The last one's edits are still in the worktree, and the ledger has its red result.`
      : "",
  ];
}

function mandateFor(state: LoopState, name: string, { assignment }: Turn): Mandate {
  const { ledger, directives, params } = state;
  const { writes, authority } = nodeOf(state, name);
  const types = { ...BUILT_IN_EDGES, ...params.definition.edges };
  const open = unfolded(state);
  const isPlanning = assignment?.for === "plan" || assignment?.for === "slice";
  // What only the owner can lift may be lifted in a turn that has words of theirs before it.
  const isSteered = unread(state, OWNER, name).length > 0;
  return {
    node: name,
    writes: Object.fromEntries(writes.map((edge) => [edge, types[edge] ?? "state"])),
    authority,
    contextIds: Object.keys(params.definition.context),
    room: {
      gaps: BOUNDS.gaps - ledger.gaps.length,
      cards: BOUNDS.cards - ledger.cards.length,
      standing: BOUNDS.standing - directives.standing.length,
      directives: 2 * BOUNDS.directives - open.length - directives.deferred.length,
    },
    signalRoom: Object.fromEntries(writes.map((edge) => [edge, roomOn(state, edge)])),
    gaps: ledger.gaps.map(({ id, blocking }) => ({ id, blocking: blocking && !isSteered })),
    standing: directives.standing.filter((it) => isSteered || !it.isOwners).map(({ id }) => id),
    directives: open.map(directiveId),
    hasScout: hasNode(state, SCOUT),
    owes: assignment?.for === "decide" ? "decision" : isPlanning ? "next" : null,
    claim: name === SUPERVISOR ? claimOf(state) : null,
  };
}
