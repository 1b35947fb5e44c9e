import type { ChangeEvent } from "../../features/change/machine/events.ts";
import type { Reason } from "../../kernel/errors.ts";
import type { Event } from "../../kernel/machine.ts";
import type { RunEvent } from "../../kernel/run.ts";
import { count, shortSha } from "../../kernel/text.ts";
import type { ContextRecord } from "../../steps/context/plan.ts";

export interface Line {
  readonly kind: "began" | "succeeded" | "failed" | "info" | "note" | "action" | "output";
  readonly step: string | null;
  readonly text: string;
  readonly remedies?: Reason["remedies"];
}

const DEFERRING = ["usage_limit", "login_needed", "budget_spent", "daily_budget_spent"];

const WHY_NEW: Readonly<Record<string, string>> = {
  first_entry: "new conversation",
  fresh_by_design: "fresh conversation",
  failover: "new conversation, taken over from another agent",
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
export function narrate(stored: Event): Line[] {
  const event = stored as ChangeEvent | RunEvent;
  const say = (kind: Line["kind"], text: string, step: string | null = null): Line[] => [
    { kind, step, text },
  ];
  const tell = (
    { message, remedies }: Reason,
    kind: Line["kind"] = "note",
    step: string | null = null,
  ): Line[] => [{ kind, step, text: message, ...(remedies && { remedies }) }];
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
    case "lane.chosen": {
      const why = {
        task_count: `for ${count(event.tasks ?? 0, "task")}`,
        flag: "as you asked",
        large_intake: "as the intake is plainly large",
        adoption: "for any rework of an adopted branch",
      };
      return say("info", `${event.lane}, ${why[event.by]}`, "lane");
    }
    case "turn.inspected": {
      const { next } = event;
      // What follows a limit is told by the deferral or the failover that comes next.
      if (next.do === "end" || DEFERRING.includes(next.cause.reason.code)) return [];
      const lead = { retry: "Trying again", correction: "Sent back", resumption: "Carrying on" };
      return say("note", `${lead[next.cause.kind]}: ${next.cause.reason.message}`);
    }
    case "turn.deferred":
      return event.again || event.untilMs === null ? [] : tell(event.deferred);
    case "stage.moved":
      return event.byHand ? say("info", `${event.event}, by hand`, event.stage) : [];
    case "work.began": {
      const [next] = event.rest;
      const isFirst = event.work.do === "wait" && !(next && "nth" in next && next.nth > 2);
      return isFirst ? tell(event.work.reason) : [];
    }
    case "round.began":
      return event.batch
        ? say("info", `${count(event.batch.ids.length, "comment")} to answer`, "review-pr")
        : [];
    case "proof.accepted":
      return say("info", "its findings, by you", "accepted");
    case "merge.declined":
      return say("failed", event.reason.code.replaceAll("_", " "), "merge");
    case "change.merged":
      return say(
        "succeeded",
        `${shortSha(event.commit)}${event.byDrover ? "" : ", by someone else"}`,
        "merge",
      );
    case "question.answered": {
      const { option, text } = event.answer;
      return say("info", [option, text].filter(Boolean).join(": "), "answer");
    }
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
      return [];
  }
}
