import { join } from "node:path";
import { stringify } from "yaml";
import { writeDurably } from "../../effects/files/durable.ts";
import type { RunRecord } from "../../kernel/engine.ts";
import { errorCode } from "../../kernel/errors.ts";
import type { App } from "../app.ts";
import { changeState } from "../machines.ts";
import { HISTORY_FILE, STATUS_FILE } from "../views/run.ts";
import { historyOf } from "./history.ts";

/** Writes a change's status and history beside its documents. They are copies, and never read. */
export async function writeStatusFiles(app: App, id: string): Promise<void> {
  const record = await app.engine.view(id);
  if (record.kind !== "change") return;
  const dir = app.home.documentsDir(id);
  const lines = historyOf(record).map((entry) => `${JSON.stringify(entry)}\n`);
  try {
    await writeDurably(join(dir, STATUS_FILE), stringify(status(record)));
    await writeDurably(join(dir, HISTORY_FILE), lines.join(""));
  } catch (error) {
    // What the run itself has to say about a full disk matters more than these copies.
    if (errorCode(error) !== "ENOSPC") throw error;
  }
}

function status(record: RunRecord): object {
  const { params, progress, iterations, facts } = changeState(record);
  const { intake, plan } = facts;
  return {
    id: record.id,
    name: params.site.branch,
    created: new Date(record.createdAt).toISOString(),
    last_updated: new Date(record.updatedAt).toISOString(),
    change_type: intake?.type,
    change_type_source: intake?.typeSource,
    progress,
    plan: {
      generated: plan !== null,
      task_count: plan?.tasks ?? 0,
      acceptance_count: plan?.acceptance ?? 0,
      acceptance_completed: plan?.acceptanceDone ?? 0,
    },
    confidence: intake?.confidence,
    stage_metrics: Object.fromEntries(
      Object.entries(iterations).map(([stage, times]) => [stage, { iterations: times }]),
    ),
  };
}
