import type { Event } from "../../../kernel/machine.ts";
import type { ChangeEvent } from "./events.ts";
import type { HistoryEntry } from "./history-entry.ts";
import { activated } from "./stages.ts";
import type { ChangeState } from "./state.ts";

function isHistoric({ type }: Event): boolean {
  return ["lane.chosen", "confidence.scored", "stage.moved", "progress.adopted"].includes(type);
}

/** A folder's files are part of the commit, so the times in them must be known to the state. */
export function timed<E extends Event>({ params }: ChangeState, events: E[], at: number): E[] {
  return params.folder ? events.map((it) => (isHistoric(it) ? { ...it, at } : it)) : events;
}

/** What an event adds to a history. */
export function entriesOf(
  event: ChangeEvent,
  at: number,
  earlier: readonly HistoryEntry[],
): HistoryEntry[] {
  switch (event.type) {
    case "progress.adopted":
      return [{ at, event: "command", cmd: "drover", args: "change continue" }];
    case "lane.chosen":
      return [{ at, event: "weight", lane: event.lane, by: event.by, task_count: event.tasks }];
    case "confidence.scored": {
      const { score } = event;
      const last = earlier.findLast((it) => it.event === "confidence")?.score ?? 0;
      const delta = `${score < last ? "" : "+"}${(score - last).toFixed(1)}`;
      return [{ at, event: "confidence", score, delta, trigger: "calc-score" }];
    }
    case "stage.moved":
      return ofMove(event, at, earlier);
    default:
      return [];
  }
}

function ofMove(
  { event, stage, byHand, changes }: ChangeEvent & { type: "stage.moved" },
  at: number,
  earlier: readonly HistoryEntry[],
): HistoryEntry[] {
  const entries: HistoryEntry[] = [];
  if (byHand) entries.push({ at, event: "command", cmd: event, args: stage });
  if (event === "finish") entries.push({ at, event: "finished", stage });
  if (stage.startsWith("review") && (event === "finish" || event === "fail"))
    entries.push({ at, event: "review", stage, result: event === "fail" ? "failed" : "passed" });
  const next = activated(changes);
  if (!next) return entries;
  const again = earlier.some((it) => it.event === "stage-transition" && it.stage === next);
  const [action, driver] = [again ? "re-entry" : "enter", byHand ? "person" : "drover"] as const;
  return [...entries, { at, event: "stage-transition", stage: next, action, driver }];
}
