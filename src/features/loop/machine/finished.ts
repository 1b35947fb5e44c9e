import { invariant } from "../../../kernel/errors.ts";
import { own } from "../../../kernel/record.ts";
import type { Finished } from "../../change/machine/finished.ts";
import { auditAccount } from "./commit.ts";
import { BOUNDS, EXECUTOR, SUPERVISOR } from "./definition.ts";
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
      does: accountOf(state),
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

function accountOf({ rounds, verdict }: LoopState): string {
  const items = rounds
    .filter(({ outcome }) => outcome === "closed" || outcome === "held")
    .map(({ item }) => item.replace(/\.$/, ""));
  const last =
    items.length > 0 ? `Its last rounds: ${items.slice(-BOUNDS.rounds).join("; ")}.` : "";
  return verdict ? `${last} The supervisor accepted it: ${verdict}` : last;
}
