import type { Stage } from "./stages.ts";

/** One line of `.history.jsonl`, with its time in milliseconds. `finished` is kept for the status only. */
export type HistoryEntry = { readonly at: number } & (
  | { event: "stage-transition"; stage: Stage; action: "enter" | "re-entry"; driver: string }
  | { event: "finished"; stage: Stage }
  | { event: "review"; stage: Stage; result: "passed" | "failed" }
  | { event: "confidence"; score: number; delta: string; trigger: string }
  | { event: "weight"; lane: string; by: string; task_count: number | null }
  | { event: "command"; cmd: string; args: string }
);
