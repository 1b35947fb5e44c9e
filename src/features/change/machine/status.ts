import type { HistoryEntry } from "./history-entry.ts";
import type { Progress } from "./stages.ts";
import type { ChangeState } from "./state.ts";
import type { DocumentFacts } from "./survey.ts";

export const STATUS_FILE = ".status.yaml";
export const HISTORY_FILE = ".history.jsonl";

/** All that `.status.yaml` and `.history.jsonl` are written from. */
export interface StatusSource extends DocumentFacts, Pick<ChangeState, "iterations" | "history"> {
  readonly id: string;
  readonly name: string;
  readonly progress: Progress;
  readonly issues: readonly string[];
  readonly prs: readonly string[];
}

export function standingOf(state: ChangeState, history: readonly HistoryEntry[]): StatusSource {
  const { run, params, progress, iterations, facts, delivery } = state;
  const { folder, source, site } = params;
  return {
    id: folder?.name.split("-")[1] ?? run,
    name: folder?.name ?? site.branch,
    progress,
    iterations,
    history,
    intake: facts.intake,
    plan: facts.plan,
    issues: source && source.kind !== "backlog" ? [source.id] : [],
    prs: delivery.pull?.url ? [delivery.pull.url] : [],
  };
}
