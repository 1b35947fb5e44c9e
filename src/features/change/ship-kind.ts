import type { App } from "../../app/app.ts";
import type { Around, RunKind, Section } from "../../app/kind.ts";
import type { RunListing } from "../../kernel/engine.ts";
import { withStrength } from "../../steps/proof.ts";
import { NOT_SHIPPED, type ShipFacts } from "../../steps/ship.ts";
import { shipIn } from "./record.ts";

// Where lists put a run of any kind that ships.

const SHIP_FIELDS = Object.keys(NOT_SHIPPED);

/** Held work is a decision until its findings are accepted. */
export function shipSection({ kind, summary }: RunListing, { usual }: Around): Section | null {
  const { proof, accepted } = shipIn(summary, kind);
  return summary.status === "succeeded" && proof?.verdict === "held" && !accepted
    ? "decisions"
    : usual;
}

export function isMergedAs(kind: string): NonNullable<RunKind<App>["isMerged"]> {
  return (run) => Boolean(shipIn(run, kind).merged);
}

/** A kind's part of a run's JSON has the same fields before its ship step begins as after, whichever build stored it. */
export function withShipFacts(facts: Partial<ShipFacts> | undefined): object | undefined {
  if (!facts) return undefined;
  // Spreading one object over another is slow, and few runs need it.
  const isWhole =
    SHIP_FIELDS.every((name) => name in facts) && (facts.proof === null || facts.proof?.strength);
  if (isWhole) return facts;
  return { ...NOT_SHIPPED, ...facts, proof: facts.proof ? withStrength(facts.proof) : null };
}
