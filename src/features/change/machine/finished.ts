import type { Ending } from "../../../kernel/machine.ts";
import type { Decision } from "../../../steps/decisions.ts";
import type { Proof } from "../../../steps/proof.ts";
import type { Publication, Shipped } from "../../../steps/ship.ts";
import type { Base, Site, Snapshot } from "../../../steps/workspace.ts";
import { beginDelivery } from "./delivery.ts";
import { begin } from "./evolve.ts";
import type { Progress } from "./stages.ts";
import type { ChangeParams, ChangeState, Origin, Settings } from "./state.ts";

/** What the ship step takes from the config. A run freezes it when it starts. */
export type ShipSettings = Pick<ChangeParams, "request" | "limits" | "watching" | "shipping">;

/** Work that another kind of run has finished, and committed on its branch. */
export interface Finished
  extends Pick<ChangeParams, "title" | "agents" | "sandboxGaps" | "templates"> {
  readonly origin: Origin;
  readonly settings: ShipSettings & Pick<Settings, "checks" | "sandboxFallback">;
  readonly site: Site;
  readonly base: Base;
  readonly snapshot: Snapshot;
  readonly shipped: Shipped;
  /** Null has it proved before it is pushed or merged. */
  readonly proof: Proof | null;
  /** `now` offers it at once. With null it rests until a person asks. */
  readonly offer: "now" | Publication | null;
  readonly ending: Ending;
  readonly decisions: readonly Decision[];
  /** The run's own counts, which the step goes on from so that no key is used twice. */
  readonly serial: number;
  readonly visits: Readonly<Record<string, number>>;
}

const REVIEWED = { intake: "done", apply: "done", review: "done", hydrate: "done" } as const;

/** A change that has just committed that work. */
export function asChange(finished: Finished, run: string): ChangeState {
  const { origin, title, agents, sandboxGaps, templates, base, snapshot, shipped, offer } =
    finished;
  const { checks, sandboxFallback, ...settings } = finished.settings;
  const { furnishing, ...site } = finished.site;
  const params: ChangeParams = {
    ...{ ...settings, origin, title, agents, sandboxGaps, templates },
    // The run's own agents may have left a plan.md in its folder.
    site: { ...site, documentsDir: `${site.documentsDir}/ship` },
    furnishing,
    base: { ref: null, includeDirty: false },
    ...{ hooks: {}, lane: "full", reviewIntake: false, hydrate: false },
    settings: { checks, setup: furnishing.setup, force: false, until: null, sandboxFallback },
    ...{ source: null, adoption: null, folder: null, briefed: false, notes: [] },
  };
  const progress: Progress =
    offer === "now"
      ? { ...REVIEWED, ship: "active", "review-pr": "pending" }
      : { ...REVIEWED, ship: "done", "review-pr": "skipped" };
  const delivery = beginDelivery(settings.shipping.forge, shipped);
  return {
    ...begin(params, run),
    ...{ progress, lane: "full", serial: finished.serial, visits: finished.visits },
    ...{ base, startTree: base.tree, baselined: true, snapshot: { ...snapshot, documents: {} } },
    ...{ duty: null, proof: finished.proof, approved: snapshot.tree, shipped },
    decisions: finished.decisions,
    publication: offer === "now" ? null : offer,
    delivery: { ...delivery, provedOn: finished.proof && base.commit },
    ending: offer === "now" ? null : finished.ending,
  };
}
