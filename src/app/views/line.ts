import type { Reason } from "../../kernel/errors.ts";
import type { Event } from "../../kernel/machine.ts";

/** One line of a run's log. */
export interface Line {
  readonly kind: "began" | "succeeded" | "failed" | "info" | "note" | "action" | "output";
  readonly step: string | null;
  readonly text: string;
  readonly remedies?: Reason["remedies"];
}

export interface Narrator {
  /** What the log says of its own events. Every kind is asked, since one may mount another's machine. */
  narrate?(event: Event): Line[];
}

export function say(kind: Line["kind"], text: string, step: string | null = null): Line[] {
  return [{ kind, step, text }];
}

export function tell(
  { message, remedies }: Reason,
  kind: Line["kind"] = "note",
  step: string | null = null,
): Line[] {
  return [{ kind, step, text: message, ...(remedies && { remedies }) }];
}
