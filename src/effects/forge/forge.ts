import type { EffectContext, PerformerOf } from "../../kernel/effect.ts";
import type { Proposal, Publication, publish } from "../../steps/ship.ts";

/** Where a finished branch is offered for merging. */
export interface Forge {
  /** Publishing the same proposal twice makes one publication. */
  publish(proposal: Proposal, context: EffectContext): Promise<Publication>;
}

export function publishPerformer(forge: Forge): PerformerOf<typeof publish> {
  return { perform: (proposal, context) => forge.publish(proposal, context) };
}
