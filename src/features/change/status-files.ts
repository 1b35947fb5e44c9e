import { join } from "node:path";
import { writeDurably } from "../../adapters/files/durable.ts";
import type { App } from "../../app/app.ts";
import type { RunRecord } from "../../kernel/engine.ts";
import { errorCode } from "../../kernel/errors.ts";
import { statusFiles } from "./handlers/status-text.ts";
import { historyOf } from "./history.ts";
import { standingOf } from "./machine/status.ts";
import { changeState } from "./record.ts";

/** Writes a change's status and history beside its documents. They are copies, and never read. */
export async function writeStatusFiles(app: App, id: string): Promise<void> {
  await writeStatusOf(app, await app.engine.view(id));
}

export async function writeStatusOf(app: App, record: RunRecord): Promise<void> {
  const state = changeState(record);
  const files = await statusFiles(
    app.world,
    standingOf(state, historyOf(record)),
    state.params.folder,
  );
  try {
    for (const [name, text] of Object.entries(files))
      await writeDurably(join(app.home.documentsDir(record.id), name), text);
  } catch (error) {
    // What the run itself has to say about a full disk matters more than these copies.
    if (errorCode(error) !== "ENOSPC") throw error;
  }
}
