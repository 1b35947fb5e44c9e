import type { CommonEvent } from "../../kernel/common-events.ts";
import type { Reason } from "../../kernel/errors.ts";
import type { Event } from "../../kernel/machine.ts";
import type { Mounted } from "../../kernel/mount.ts";
import type { RunEvent } from "../../kernel/run.ts";
import type { AgentTaskEvent } from "../../steps/agent-task.ts";
import type { ContextRecord } from "../../steps/context/plan.ts";
import { isAccountWait } from "../../steps/limits.ts";
import { type Line, type Narrator, say, tell } from "./line.ts";

const DEFERRING = ["login_needed", "budget_spent", "daily_budget_spent"];

const isDeferring = (reason: Reason): boolean =>
  isAccountWait(reason) || DEFERRING.includes(reason.code);

const WHY_NEW: Readonly<Record<string, string>> = {
  first_entry: "new conversation",
  fresh_by_design: "fresh conversation",
  failover: "new conversation, taken over from another agent",
  parallel_branch: "new conversation, as a parallel branch cannot continue its thread",
  session_lost: "new conversation, as the old one was lost",
};

export function describeContext({ reused, reason, fidelity }: ContextRecord): string {
  if (reused)
    return fidelity === "full:delta"
      ? "same conversation, brought up to date"
      : "same conversation";
  return WHY_NEW[reason ?? ""] ?? `new conversation (${reason?.replaceAll("_", " ")})`;
}

/** What a person would want told of an event. Most events have nothing. */
export function narrate(kinds: readonly Narrator[], stored: Event): Line[] {
  const event = stored as CommonEvent | RunEvent | Mounted<AgentTaskEvent>;
  switch (event.type) {
    case "step.began": {
      const { provider, context, change, title } = event.detail ?? {};
      if (change) return say("began", `${change}: ${title}`, event.name);
      const how = context ? `${provider}, ${describeContext(context as ContextRecord)}` : "";
      return say("began", how, event.name);
    }
    case "step.ended": {
      const kind =
        event.outcome === "succeeded" || event.outcome === "failed" ? event.outcome : "info";
      return say(
        kind,
        kind === "info"
          ? [event.outcome.replaceAll("_", " "), event.summary].filter(Boolean).join(": ")
          : event.summary,
        event.name,
      );
    }
    case "turn.inspected": {
      const { next } = event;
      if (next.do === "ask") return say("info", next.question, "blocked");
      // What follows a limit is told by the deferral or the failover that comes next.
      if (!("cause" in next) || isDeferring(next.cause.reason)) return [];
      const lead = { retry: "Trying again", correction: "Sent back", resumption: "Carrying on" };
      return say("note", `${lead[next.cause.kind]}: ${next.cause.reason.message}`);
    }
    case "turn.answered":
      return say("info", event.answer, "answer");
    case "turn.deferred":
      return event.again || event.untilMs === null ? [] : tell(event.deferred);
    case "run.noted":
      return tell(event.note);
    case "effect.blocked":
      return tell(event.reason);
    case "run.stopped":
      return tell(event.stop.reason, "info", event.stop.how);
    case "run.resumed":
      return say("info", "", "resumed");
    case "run.recovered":
      return say("note", "The last process to run this died. Carrying on from the journal.");
    default:
      return kinds.flatMap((kind) => kind.narrate?.(stored) ?? []);
  }
}
