import type { Memory, Session, Speaker } from "./memory.ts";

/**
 * How much a step inherits. `full` continues its thread's session. `full:delta` also hears what
 * happened elsewhere since that thread's last turn. `truncate` starts afresh with only the goal.
 */
export type ContextRequest =
  | { readonly fidelity: "full" | "full:delta"; readonly thread: string }
  | { readonly fidelity: "truncate" };

/** What `drover show` says of an agent step's context. */
export interface ContextRecord {
  readonly fidelity: ContextRequest["fidelity"];
  readonly thread: string | null;
  readonly reused: boolean;
  /** Why no session was reused. */
  readonly reason: string | null;
}

/** Which session a step gets, and what it is told before its own prompt. */
export interface Recipe {
  readonly record: ContextRecord;
  readonly session: Session | null;
  /** Whether it is told the goal. A continued session knows it already. */
  readonly goal: boolean;
  /** It is told of the steps with a later serial than this, or of none. */
  readonly stepsAfter: number | null;
}

export function chooseRecipe(request: ContextRequest, speaker: Speaker, memory: Memory): Recipe {
  const { fidelity } = request;
  if (fidelity === "truncate") {
    const record = { fidelity, thread: null, reused: false, reason: "fresh_by_design" };
    return { record, session: null, goal: true, stepsAfter: null };
  }
  const record = { fidelity, thread: request.thread, reused: true, reason: null };
  const thread = memory.threads[request.thread];
  if (!thread) return afresh(record, "first_entry");
  if (!thread.session) return afresh(record, "session_lost");
  const { session, heard } = thread;
  const changed = SPEAKER_FIELDS.find((field) => session[field] !== speaker[field]);
  if (changed) return afresh(record, `${changed}_changed`);
  return { record, session, goal: false, stepsAfter: fidelity === "full:delta" ? heard : null };
}

/** The recipe for a new session, which must be told what the old one would have known. */
export function afresh(record: ContextRecord, reason: string): Recipe {
  const stepsAfter = record.thread === null ? null : 0;
  return { record: { ...record, reused: false, reason }, session: null, goal: true, stepsAfter };
}

const SPEAKER_FIELDS = ["provider", "account", "model", "effort"] as const;
