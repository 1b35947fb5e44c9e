import { invariant } from "../../../kernel/errors.ts";
import { own } from "../../../kernel/record.ts";
import type { Finished } from "../../change/machine/finished.ts";
import { auditAccount } from "./commit.ts";
import { EXECUTOR, SUPERVISOR } from "./definition.ts";
import { gateChecks, goalChecks, type LoopState } from "./state.ts";

/** The executor's agent makes any revision, and the supervisor's reviews it. */
export function finished(state: LoopState): Finished | null {
  const { ending, base, closed, shipped, proof, params } = state;
  if (!ending || !base || !closed || !shipped) return null;
  const { title, site, request, sandboxGaps, templates, definition, limits, watching, shipping } =
    params;
  const author = own(params.agents, EXECUTOR);
  invariant(author, "a loop has an executor");
  const review = own(params.agents, SUPERVISOR) ?? author;
  return {
    ...{ title, site, sandboxGaps, templates, base, snapshot: closed, shipped, proof, ending },
    origin: {
      review: auditAccount(state),
      redLines: definition.redLines,
      goal: goalChecks(state),
      agent: null,
    },
    agents: { default: author, doing: author, hydrate: author, review },
    settings: {
      ...{ request, limits, watching, shipping },
      checks: gateChecks(state),
      sandboxFallback: state.permissions === "sandboxed" ? null : state.permissions,
    },
    decisions: state.decisions,
    offer: state.publication ?? "now",
    ...{ serial: state.serial, visits: state.visits },
  };
}
