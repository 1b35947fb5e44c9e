import type { Effect } from "../../../kernel/effect.ts";
import type { Reason } from "../../../kernel/errors.ts";
import { invariant } from "../../../kernel/errors.ts";
import { hold, question, timer } from "../../../kernel/waits.ts";
import { type AgentTaskSpec, agentTask } from "../../../steps/agent-task.ts";
import { type Check, describeProof, prove } from "../../../steps/proof.ts";
import { sandboxQuestion } from "../../../steps/sandbox.ts";
import { commitChange, findingsRecord, HELD } from "../../../steps/ship.ts";
import { createWorktree, resolveBase } from "../../../steps/workspace.ts";
import { agentFor } from "./briefing.ts";
import { auditAccount } from "./commit.ts";
import { readResult, rollBack, seatNode, sweep, writeFiles } from "./contracts.ts";
import { EXECUTOR, SCOUT } from "./definition.ts";
import { assignmentFor, hasNews } from "./next.ts";
import { cardQuestion } from "./owner.ts";
import {
  closedOf,
  FILES,
  gateChecks,
  type LoopState,
  standingOf,
  type Underway,
  workspaceOf,
} from "./state.ts";

const MAX_CORRECTIONS = 2;

export const PAUSE = "pause-";

export function owed(state: LoopState): Effect[] {
  if (state.ending) return [];
  const { halt, ledger, lanes } = state;
  return [
    ...(halt ? [hold.owe(halt.key, { reason: halt.reason })] : []),
    ...ledger.cards.map((card) => question.owe(card.id, cardQuestion(card))),
    ...Object.entries(lanes).map(([lane, underway]) => effectOf(state, lane, underway)),
    ...pauses(state),
  ];
}

/** Each node has its own timer. It runs only while the node has something to do when it ends. */
function pauses(state: LoopState): Effect[] {
  const { halt, lanes, closed, params } = state;
  if (halt || !closed || lanes[FILES] || Object.values(lanes).some(({ held }) => held)) return [];
  return Object.keys(params.definition.nodes).flatMap((node) => {
    const { dueAt: untilMs, activations } = standingOf(state, node);
    if (untilMs === 0 || Object.hasOwn(lanes, node)) return [];
    if (!(node === EXECUTOR ? assignmentFor(state) : hasNews(state, node))) return [];
    const reason: Reason = {
      code: "loop_pause",
      message: `The ${node} rests until its timer ends.`,
    };
    return timer.owe(`${PAUSE}${node}.${activations}.${untilMs}`, { untilMs, reason });
  });
}

function effectOf(state: LoopState, lane: string, underway: Underway): Effect {
  const { key, work, copy } = underway;
  const { params, base, written } = state;
  const { site } = params;
  switch (work.do) {
    case "files":
      invariant(copy, "the files are rendered when their writing begins");
      return writeFiles.owe(key, { ...copy, dir: params.filesDir, repo: site.repo, written });
    case "sandbox":
      return question.owe(key, sandboxQuestion(params.sandboxGaps, Object.values(params.agents)));
    case "base":
      return resolveBase.owe(key, { repo: site.repo, ...params.base });
    case "worktree":
      invariant(base, "the base is resolved before the worktree is made");
      return createWorktree.owe(key, { site, base });
    case "wait":
      return timer.owe(key, { untilMs: work.untilMs, reason: work.reason });
    case "seat":
      return seatNode.owe(key, {
        workspace: workspaceOf(state, lane, standingOf(state, lane).seat),
      });
    case "rollback":
      return rollBack.owe(key, { workspace: workspaceOf(state, lane, closedOf(state)) });
    case "turn":
      return agentTask.owe(key, agentTaskSpec(state, lane, underway));
    case "commit":
      return committing(state, key);
    default:
      return proving(state, underway);
  }
}

function proving(state: LoopState, { key, work }: Underway): Effect {
  const { site, checkTerms, definition, request } = state.params;
  const check = (command: string): Check => ({ ...checkTerms, command });
  const { commit } = closedOf(state);
  const { base, snapshot } = workspaceOf(state);
  if (work.do === "sweep")
    return sweep.owe(key, { site, commit, check: check(definition.discover ?? "") });
  if (work.do === "measure") {
    const rows = definition.rows.filter(({ name }) => name === work.row);
    return prove.owe(key, {
      site,
      checks: rows.map(({ verify }) => check(verify)),
      commit,
      base: null,
      purpose: `Measuring ${work.row}`,
    });
  }
  if (work.do === "probe") {
    const probe = state.open?.attempt?.probes[0];
    invariant(probe, "a probe is lined up");
    // Evidence is taken from closed work, so a round cannot make its own.
    const subject = probe.for === "evidence" ? commit : snapshot.commit;
    const against = probe.for === "verify" ? commit : null;
    return prove.owe(key, {
      site,
      checks: [check(probe.command)],
      commit: subject,
      base: against,
      afresh: probe.for === "evidence",
      purpose: `Measuring ${probe.name}`,
    });
  }
  const subject = state.shipped?.commit ?? commit;
  return prove.owe(key, {
    site,
    checks: gateChecks(state),
    commit: subject,
    base: base.commit,
    request,
  });
}

function committing(state: LoopState, key: string): Effect {
  const { request, limits } = state.params;
  invariant(state.proof, "only a proved tree is committed");
  const evidence = [
    `Checked by Drover: ${describeProof(state.proof)}.`,
    ...findingsRecord(HELD, state.proof),
    `Review ${auditAccount(state)}.`,
  ];
  const workspace = workspaceOf(state, EXECUTOR, closedOf(state));
  return commitChange.owe(key, {
    workspace,
    request,
    evidence,
    decisions: state.decisions,
    title: null,
    isRewritten: state.isMessageRefused,
    follows: null,
    timeoutMs: limits.commitTimeoutMs,
  });
}

function agentTaskSpec(
  state: LoopState,
  node: string,
  { work, briefing, seat }: Underway,
): AgentTaskSpec {
  invariant(briefing && work.do === "turn", "a turn has its briefing");
  const { limits, templates } = state.params;
  const capMs = state.briefs.find(({ id }) => id === work.brief)?.order.capMs;
  const edits = node === EXECUTOR;
  return {
    call: {
      step: node,
      agent: agentFor(state, node),
      workspace: workspaceOf(state, node, edits ? state.snapshot : seat),
      throwaway: null,
      templates,
      timeoutMs: Math.min(capMs ?? limits.turnTimeoutMs, limits.turnTimeoutMs),
    },
    // The task is whole by itself, so that a warm session is told just what a cold one is.
    ...{ recipe: briefing.recipe, goal: "", steps: [], task: briefing.task, clear: [] },
    inspector: {
      kind: readResult.kind,
      spec: { mandate: briefing.mandate, since: edits ? closedOf(state).tree : null },
    },
    // A scout says so in its findings, and nobody waits for it.
    blocks: node === SCOUT ? undefined : "anywhere",
    slot: { resource: "agents", capacity: limits.maxAgents },
    maxAttempts: capMs ? 1 : limits.maxAttempts,
    maxCorrections: MAX_CORRECTIONS,
    retryDelayMs: limits.retryDelayMs,
  };
}
