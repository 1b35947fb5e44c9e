import {
  allHandlersFinished,
  condition,
  continueAsNew,
  setHandler,
  workflowInfo,
} from "@temporalio/workflow";
import { claimResource, readHolders } from "../protocol.ts";

export interface Line {
  /** First come, first. */
  readonly tickets: readonly { id: string; owner: string; capacity: number }[];
  readonly leases: readonly { owner: string; serial: number; untilMs: number }[];
}

/** The line for one resource. Those who wait renew their claims too, which is when leases lapse. */
export async function resource(carried: Line): Promise<never> {
  let { tickets, leases } = carried;
  const holders = (owner?: string): string[] =>
    tickets.flatMap((it, ahead) =>
      ahead < it.capacity && it.owner === (owner ?? it.owner) ? it.id : [],
    );

  setHandler(readHolders, () => holders());
  setHandler(claimResource, ({ owner, serial, leaseMs, tickets: claimed }) => {
    if (leases.some((it) => it.owner === owner && it.serial >= serial)) return holders(owner);
    const now = Date.now();
    leases = [
      ...leases.filter((it) => it.owner !== owner && it.untilMs > now),
      { owner, serial, untilMs: now + leaseMs },
    ];
    const live = new Set(leases.map((it) => it.owner));
    const wanted = new Set(claimed.map(({ id }) => id));
    const kept = tickets.filter((it) =>
      it.owner === owner ? wanted.delete(it.id) : live.has(it.owner),
    );
    const added = claimed.filter(({ id }) => wanted.has(id)).map((it) => ({ ...it, owner }));
    tickets = [...kept, ...added];
    return holders(owner);
  });
  await condition(() => workflowInfo().continueAsNewSuggested && allHandlersFinished());
  return continueAsNew<typeof resource>({ tickets, leases });
}
