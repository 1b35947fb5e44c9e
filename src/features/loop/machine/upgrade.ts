import type { Reason } from "../../../kernel/errors.ts";
import type { Event } from "../../../kernel/machine.ts";
import type { RunStarted } from "../../../kernel/run.ts";
import type { ForgeAddress } from "../../../steps/forge.ts";
import type { LoopEvent } from "./events.ts";
import type { LoopParams } from "./state.ts";

type FormerParams = Omit<LoopParams, "shipping" | "watching"> & { readonly forge: ForgeAddress };

/** At format 1 a loop published its commit itself, and so had no settings for the ship step. */
export function upgrade(stored: Event): LoopEvent {
  const event = stored as RunStarted | LoopEvent;
  if (event.type === "run.started")
    return {
      ...event,
      params: withShipSettings(event.params as FormerParams),
    } as Event as LoopEvent;
  if (event.type !== "lane.began" || String(event.work.do) !== "publish") return event;
  const reason: Reason = { code: "wait", message: "It is about to ship." };
  return { ...event, work: { do: "wait", untilMs: 0, reason } };
}

function withShipSettings({ forge, ...params }: FormerParams): LoopParams {
  return {
    ...params,
    shipping: { forge, withheld: null },
    watching: { reviewer: null, bots: [], pollMs: 30_000, polls: 21 },
    limits: { ...params.limits, lightMaxTasks: 0, maxCycles: 3, maxRepairs: 3 },
  };
}
