import { own } from "../../kernel/record.ts";
import type { Memory, Session, Speaker } from "./memory.ts";

/** How much a new session is told of the steps before it. */
const DETAILS = ["truncate", "compact", "summary:low", "summary:medium", "summary:high"] as const;

/** `full` continues a thread's session. `full:delta` also tells it what it has missed. */
export const FIDELITIES = ["full", "full:delta", ...DETAILS] as const;

export type Detail = (typeof DETAILS)[number];

export type Fidelity = (typeof FIDELITIES)[number];

export function continues(fidelity: Fidelity): fidelity is Exclude<Fidelity, Detail> {
  return fidelity === "full" || fidelity === "full:delta";
}

export interface ContextRequest {
  readonly fidelity: Fidelity;
  /** Null unless the fidelity continues a session. */
  readonly thread: string | null;
  /** Where each of those was set, for a machine that lets users set them. */
  readonly fidelitySource?: string;
  readonly threadSource?: string | null;
}

/** What `drover show` says of an agent step's context. */
export interface ContextRecord extends ContextRequest {
  readonly reused: boolean;
  /** Why no session was reused. */
  readonly reason: string | null;
}

/** Which session a step gets, and what it is told before its own prompt. */
export interface ContextPlan {
  readonly record: ContextRecord;
  readonly session: Session | null;
  /** Whether it is told the goal. A continued session knows it already. */
  readonly goal: boolean;
  /** It is told of the steps with a later serial than this, or of none. */
  readonly stepsAfter: number | null;
  /** Left out, each of those steps gets one line. */
  readonly detail?: Detail;
}

/** `opening` is the detail for first entry to a thread. Without it, preambles are outlines. */
export function chooseContextPlan(
  request: ContextRequest,
  speaker: Speaker,
  memory: Memory,
  opening?: Detail,
): ContextPlan {
  const { fidelity } = request;
  if (!continues(fidelity) || request.thread === null) {
    const record = { ...request, reused: false, reason: "fresh_by_design" };
    const detail = continues(fidelity) || fidelity === "truncate" ? undefined : fidelity;
    return { record, session: null, goal: true, stepsAfter: detail ? 0 : null, detail };
  }
  const thread = own(memory.threads, request.thread);
  const continued: ContextPlan = {
    record: { ...request, reused: true, reason: null },
    session: thread?.session ?? null,
    goal: false,
    stepsAfter: fidelity === "full:delta" ? (thread?.heard ?? 0) : null,
    detail: opening && "summary:high",
  };
  if (!thread) return { ...afresh(continued, "first_entry"), detail: opening };
  const { session } = thread;
  if (!session) return afresh(continued, "session_lost");
  const changed = SPEAKER_FIELDS.find((field) => session[field] !== speaker[field]);
  return changed ? afresh(continued, `${changed}_changed`) : continued;
}

/** The context plan for a new session, which must be told what the old one would have known. */
export function afresh(recipe: ContextPlan, reason: string): ContextPlan {
  const record = { ...recipe.record, reused: false, reason };
  const stepsAfter = record.thread === null ? recipe.stepsAfter : 0;
  return { ...recipe, record, session: null, goal: true, stepsAfter };
}

const SPEAKER_FIELDS = ["provider", "account", "model", "effort"] as const;
