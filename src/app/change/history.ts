import type { RunRecord } from "../../kernel/engine.ts";
import type { ChangeEvent } from "../../machines/change/events.ts";
import { activated, type Stage } from "../../machines/change/stages.ts";
import { requireChange } from "../machines.ts";

/** One line of `.history.jsonl`. */
export type HistoryEntry = { readonly ts: string } & (
  | { event: "stage-transition"; stage: Stage; action: "enter" | "re-entry"; driver: string }
  | { event: "review"; stage: Stage; result: "passed" | "failed" }
  | { event: "confidence"; score: number; delta: string; trigger: string }
  | { event: "weight"; lane: string; by: string; task_count: number | null }
  | { event: "command"; cmd: string; args: string }
);

export function historyOf(record: RunRecord): HistoryEntry[] {
  requireChange(record);
  const history: HistoryEntry[] = [];
  const entered = new Set<Stage>();
  let lastScore = 0;
  for (const stored of [...record.newestEvents()].reverse()) {
    const event = stored.event as ChangeEvent;
    const ts = new Date(stored.at).toISOString();
    if (event.type === "lane.chosen") {
      history.push({
        ts,
        event: "weight",
        lane: event.lane,
        by: event.by,
        task_count: event.tasks,
      });
    } else if (event.type === "confidence.scored") {
      const { score } = event;
      const delta = `${score < lastScore ? "" : "+"}${(score - lastScore).toFixed(1)}`;
      history.push({ ts, event: "confidence", score, delta, trigger: "calc-score" });
      lastScore = score;
    } else if (event.type === "stage.moved") {
      const { stage, byHand } = event;
      if (byHand) history.push({ ts, event: "command", cmd: event.event, args: stage });
      if (stage.startsWith("review") && (event.event === "finish" || event.event === "fail")) {
        history.push({
          ts,
          event: "review",
          stage,
          result: event.event === "fail" ? "failed" : "passed",
        });
      }
      const next = activated(event.changes);
      if (!next) continue;
      const action = entered.has(next) ? "re-entry" : "enter";
      history.push({
        ts,
        event: "stage-transition",
        stage: next,
        action,
        driver: byHand ? "person" : "drover",
      });
      entered.add(next);
    }
  }
  return history;
}
