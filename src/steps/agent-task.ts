import { type Effect, effectKind, type Need } from "../kernel/effect.ts";
import { invariant, type Reason } from "../kernel/errors.ts";
import type { EffectInput, EventTypes } from "../kernel/machine.ts";
import type { Step } from "../kernel/mount.ts";
import { count } from "../kernel/text.ts";
import { hold, question, timer } from "../kernel/waits.ts";
import {
  type AgentCall,
  type AgentReport,
  type AgentResult,
  agentTurn,
  type Deferral,
  type StandIn,
  WORKER_LOST,
} from "./agent.ts";
import type { Digest, Session } from "./context/memory.ts";
import { afresh, type ContextPlan } from "./context/plan.ts";
import { preamble } from "./context/preamble.ts";
import type { BlobHash, Text } from "./context/prompt.ts";
import { BLOCKED, beginsWith } from "./reply.ts";
import { NO_USAGE, type Usage } from "./usage.ts";
import type { Snapshot, Workspace } from "./workspace.ts";

/** One job for an agent, over as many turns as its retries and corrections take. */
export interface AgentTaskSpec {
  readonly call: AgentCall;
  /** What its question is answered by, where several tasks do the same step at once. */
  readonly name?: string;
  readonly recipe: ContextPlan;
  readonly goal: Text;
  readonly steps: readonly Digest[];
  /** The run's context values, a line each, for a preamble that lists them. */
  readonly values?: readonly string[];
  readonly task: Text;
  readonly clear: readonly string[];
  /** The effect that looks at the work after each turn. Its spec gains `InspectionTarget`. */
  readonly inspector: { readonly kind: string; readonly spec: object };
  /** Where in its reply an agent may say `Blocked:`, and so wait for a person. Without this it may not. */
  readonly blocks?: "anywhere" | "first" | undefined;
  readonly slot: Need;
  readonly maxAttempts: number;
  readonly maxCorrections: number;
  readonly retryDelayMs: number;
}

export interface InspectionTarget {
  readonly workspace: Workspace;
  readonly reply: BlobHash | null;
  /** The replies to which a correction was sent. The agent does not say it all again. */
  readonly corrected?: readonly BlobHash[];
  /** The turn ran to its end, so its work can be judged and not only saved. */
  readonly completed: boolean;
}

export interface Inspection<Facts = unknown> {
  readonly snapshot: Snapshot;
  /** What the agent must put right. */
  readonly problem: Reason | null;
  readonly facts: Facts;
}

export type AgentTaskOutcome =
  | {
      readonly succeeded: true;
      readonly reply: BlobHash | null;
      readonly gist: string;
      readonly corrected?: readonly BlobHash[];
      /** The reply, or one of those, has a `Warning:`. */
      readonly warns?: true;
    }
  | { readonly succeeded: false; readonly reason: Reason };

/** What follows the inspection of a turn. */
type Next =
  | { readonly do: "turn"; readonly cause: Cause }
  | { readonly do: "wait"; readonly cause: Cause; readonly untilMs: number }
  | { readonly do: "ask"; readonly question: string }
  | { readonly do: "end"; readonly outcome: AgentTaskOutcome };

/** Why there is another turn. */
interface Cause {
  readonly kind: "retry" | "correction" | "resumption";
  readonly reason: Reason;
}

export type AgentTaskEvent<Facts = unknown> =
  | { readonly type: "turn.began"; readonly prompt: BlobHash; readonly standIn?: StandIn }
  /** `again` is for the same wait going on. */
  | ({ readonly type: "turn.deferred"; readonly again: boolean } & Deferral)
  | { readonly type: "turn.connected"; readonly session: Session }
  | { readonly type: "turn.progressed"; readonly usage: Usage }
  | { readonly type: "turn.ended"; readonly result: AgentResult; readonly usage: Usage }
  | { readonly type: "turn.inspected"; readonly inspection: Inspection<Facts>; readonly next: Next }
  | { readonly type: "turn.released"; readonly insistedAt?: number }
  | ({ readonly type: "turn.answered" } & Exchange);

interface Exchange {
  readonly question: string;
  readonly answer: string;
}

interface AgentTaskState {
  readonly turn: number;
  readonly next: Next | null;
  readonly begun: boolean;
  readonly soFar: Usage;
  /** The turn that has ended and is not yet inspected. */
  readonly ended: AgentResult | null;
  /** Undefined until a turn has told; the context plan's session holds until then. */
  readonly session?: Session | null;
  readonly sessionLost: boolean;
  readonly failures: number;
  /** Turns that the model began to answer, and that an outage then ended. */
  readonly brokenOff: number;
  readonly corrections: number;
  readonly corrected: readonly BlobHash[];
  readonly hasWarned: boolean;
  /** What keeps the next turn from starting. `over` once it is time to ask again. */
  readonly deferral: (Deferral & { readonly over: boolean }) | null;
  readonly insistedAt: number;
  readonly exchanges: readonly Exchange[];
}

export const agentTask = effectKind<AgentTaskSpec, AgentTaskOutcome>("errand");

/** Each such turn is paid for. Past this the fault is taken to be in the conversation, and each costs an attempt. */
const MAX_BROKEN_OFF = 5;

const EVENTS: EventTypes<AgentTaskEvent> = {
  "turn.began": true,
  "turn.deferred": true,
  "turn.connected": true,
  "turn.progressed": true,
  "turn.ended": true,
  "turn.inspected": true,
  "turn.released": true,
  "turn.answered": true,
};

export const agentTaskStep: Step<AgentTaskSpec, AgentTaskState, AgentTaskEvent, AgentTaskOutcome> =
  {
    kind: agentTask.kind,
    events: EVENTS,
    initial: {
      turn: 1,
      next: null,
      begun: false,
      soFar: NO_USAGE,
      ended: null,
      sessionLost: false,
      failures: 0,
      brokenOff: 0,
      corrections: 0,
      corrected: [],
      hasWarned: false,
      deferral: null,
      insistedAt: 0,
      exchanges: [],
    },
    decide,
    evolve,
    owed,
    outcome: ({ next }) => (next?.do === "end" ? next.outcome : null),
  };

function decide(state: AgentTaskState, input: EffectInput, spec: AgentTaskSpec): AgentTaskEvent[] {
  if (input.type === "report") return fromReport(agentTurn.report(input));
  if (state.ended) {
    const inspection = input.value as Inspection;
    const next = chooseNext(state, state.ended, inspection.problem, spec, input.at);
    return [{ type: "turn.inspected", inspection, next }];
  }
  const { deferral } = state;
  if (deferral && !deferral.over) {
    // Only a person ends a hold, or a timer before its time.
    const byPerson = deferral.untilMs === null || input.at < deferral.untilMs;
    // Raising a budget says nothing of an account that is limited.
    const insists = byPerson && !deferral.deferred.code.endsWith("budget_spent");
    return [{ type: "turn.released", ...(insists && { insistedAt: input.at }) }];
  }
  if (state.next?.do === "wait") return [{ type: "turn.released" }];
  if (state.next?.do === "ask") {
    const answer = question.result(input).text ?? "";
    return [{ type: "turn.answered", question: state.next.question, answer }];
  }
  const told = agentTurn.result(input);
  if ("deferred" in told) {
    return [
      {
        type: "turn.deferred",
        ...told,
        again: told.deferred.message === deferral?.deferred.message,
      },
    ];
  }
  // An agent that loses even a new session is failing, and must not be tried without end.
  const losesAgain = told.end === "lost" && state.sessionLost && told.reason?.code !== WORKER_LOST;
  const usage = told.usage ?? state.soFar;
  const breaksAgain = isBrokenOff(told, usage) && state.brokenOff >= MAX_BROKEN_OFF;
  const result: AgentResult = losesAgain || breaksAgain ? { ...told, end: "failed" } : told;
  return [{ type: "turn.ended", result, usage }];
}

const isBrokenOff = ({ reason }: AgentResult, { outputTokens }: Usage): boolean =>
  reason?.code === "provider_outage" && outputTokens > 0;

function fromReport(report: AgentReport): AgentTaskEvent[] {
  if ("began" in report) return [{ type: "turn.began", ...report.began }];
  const { session } = report;
  const events: AgentTaskEvent[] = session ? [{ type: "turn.connected", session }] : [];
  if ("soFar" in report) events.push({ type: "turn.progressed", usage: report.soFar });
  return events;
}

function chooseNext(
  state: AgentTaskState,
  turn: AgentResult,
  problem: Reason | null,
  spec: AgentTaskSpec,
  at: number,
): Next {
  const giveUp = ({ code }: Reason, message: string): Next => ({
    do: "end",
    outcome: { succeeded: false, reason: { code, message } },
  });
  if (turn.end === "completed") {
    const { reply, gist, question } = turn;
    // Work that looks finished is not, if its author says that it could not go on.
    const { blocks } = spec;
    if (question && blocks && (blocks === "anywhere" || beginsWith(gist, BLOCKED)))
      return { do: "ask", question };
    if (!problem) {
      const warns = (turn.warns || state.hasWarned) && ({ warns: true } as const);
      return { do: "end", outcome: { succeeded: true, reply, gist, ...earlier(state), ...warns } };
    }
    if (state.corrections < spec.maxCorrections) {
      return { do: "turn", cause: { kind: "correction", reason: problem } };
    }
    const tries = count(spec.maxCorrections, "correction");
    return giveUp(problem, `The ${spec.call.step} step failed after ${tries}: ${problem.message}`);
  }

  const { reason } = turn;
  invariant(reason, "a turn that did not complete has a reason");
  // After a limit, the next turn is deferred for as long as the account's breaker says.
  if (turn.end !== "failed") return { do: "turn", cause: { kind: "resumption", reason } };
  if (state.failures >= spec.maxAttempts) {
    const attempts = count(state.failures, "attempt");
    return giveUp(reason, `The ${spec.call.step} step failed after ${attempts}: ${reason.message}`);
  }
  const untilMs = at + spec.retryDelayMs * 2 ** (state.failures - 1);
  return { do: "wait", cause: { kind: "retry", reason }, untilMs };
}

const earlier = ({ corrected }: AgentTaskState): Pick<InspectionTarget, "corrected"> =>
  corrected.length > 0 ? { corrected } : {};

function evolve(state: AgentTaskState, event: AgentTaskEvent): AgentTaskState {
  switch (event.type) {
    case "turn.began":
      return { ...state, begun: true, deferral: null };
    case "turn.deferred": {
      const deferral = { deferred: event.deferred, untilMs: event.untilMs, over: false };
      return { ...state, deferral, turn: state.turn + 1 };
    }
    case "turn.connected":
      return { ...state, session: event.session };
    case "turn.progressed":
      return { ...state, soFar: event.usage };
    case "turn.ended": {
      const { end, session } = event.result;
      const ended = { ...state, ended: event.result, begun: false, soFar: NO_USAGE };
      if (end === "lost") return { ...ended, session: null, sessionLost: true };
      const failures = state.failures + Number(end === "failed");
      const brokenOff = state.brokenOff + Number(isBrokenOff(event.result, event.usage));
      return { ...ended, failures, brokenOff, ...(session && { session }) };
    }
    case "turn.inspected": {
      const { next } = event;
      const corrects = next.do === "turn" && next.cause.kind === "correction";
      const inspected = { ...state, ended: null, next, turn: state.turn + 1 };
      if (!corrects) return inspected;
      const { reply, warns = false } = state.ended ?? {};
      return {
        ...inspected,
        corrections: state.corrections + 1,
        corrected: reply ? [...state.corrected, reply] : state.corrected,
        hasWarned: state.hasWarned || warns,
      };
    }
    case "turn.released":
      if (state.deferral && !state.deferral.over) {
        const insistedAt = event.insistedAt ?? state.insistedAt;
        return { ...state, deferral: { ...state.deferral, over: true }, insistedAt };
      }
      invariant(state.next && "cause" in state.next, "only a wait is released");
      return { ...state, next: { do: "turn", cause: state.next.cause } };
    case "turn.answered": {
      const exchanges = [...state.exchanges, { question: event.question, answer: event.answer }];
      return { ...state, exchanges, next: null, corrections: 0 };
    }
  }
}

function owed(state: AgentTaskState, spec: AgentTaskSpec): Effect[] {
  const { turn, next, ended, deferral } = state;
  if (ended) {
    const target: InspectionTarget = {
      workspace: spec.call.workspace,
      reply: ended.reply,
      ...earlier(state),
      completed: ended.end === "completed",
    };
    const { kind, spec: own } = spec.inspector;
    return [{ key: `inspect-${turn}`, kind, spec: { ...own, ...target } }];
  }
  if (deferral && !deferral.over) {
    const { deferred: reason, untilMs } = deferral;
    const key = `deferral-${turn}`;
    return [untilMs === null ? hold.owe(key, { reason }) : timer.owe(key, { untilMs, reason })];
  }
  switch (next?.do) {
    case "end":
      return [];
    case "ask": {
      const step = spec.name ?? spec.call.step;
      const message = `The agent cannot go on with ${step} until you answer: ${next.question}`;
      const reason: Reason = { code: "agent_blocked", message };
      const asked = { step, reason, details: [], options: [], text: "your answer" };
      return [question.owe(`question-${turn}`, asked)];
    }
    case "wait": {
      const attempt = `attempt ${state.failures + 1} of ${spec.maxAttempts}`;
      const message = `Waiting before ${attempt}. ${next.cause.reason.message}`;
      const reason: Reason = { code: "retry_backoff", message };
      return [timer.owe(`wait-${turn}`, { untilMs: next.untilMs, reason })];
    }
    default: {
      const cause = next?.cause ?? null;
      const effect = agentTurn.owe(`turn-${turn}`, {
        ...spec.call,
        session: state.session === undefined ? spec.recipe.session : state.session,
        prompt: prompt(state, spec, cause),
        // What a turn that did not finish has written is no answer.
        clear: cause?.kind === "correction" ? [] : spec.clear,
        begun: state.begun,
        insistedAt: state.insistedAt,
        ...(spec.call.agent.terms?.failover && { handover: handover(state, spec, cause) }),
      });
      return [{ ...effect, needs: spec.slot }];
    }
  }
}

/** A turn that was cut short may never have reached the model, so the next says it all again. */
function prompt(state: AgentTaskState, spec: AgentTaskSpec, cause: Cause | null): Text[] {
  const notice = cause ? [{ template: cause.kind, values: { cause: cause.reason.message } }] : [];
  if (cause?.kind === "correction") return notice;
  const recipe = state.sessionLost ? afresh(spec.recipe, "session_lost") : spec.recipe;
  return [...preamble(recipe, spec), spec.task, ...answers(state), ...notice];
}

function answers({ exchanges }: AgentTaskState): Text[] {
  return exchanges.map((exchange) => ({ template: "answered", values: { ...exchange } }));
}

function handover(state: AgentTaskState, spec: AgentTaskSpec, cause: Cause | null): Text[] {
  const problem =
    cause?.kind === "correction"
      ? [{ template: cause.kind, values: { cause: cause.reason.message } }]
      : [];
  return [
    ...preamble(afresh(spec.recipe, "failover"), spec),
    spec.task,
    ...answers(state),
    { template: "handover" },
    ...problem,
  ];
}
