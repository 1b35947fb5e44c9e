import type { App } from "../../app/app.ts";
import { documentFacts, readDocuments } from "./handlers/documents.ts";
import type { ChangeCommand } from "./machine/commands.ts";
import type { Stage, StatusEvent } from "./machine/stages.ts";
import { writeStatusFiles } from "./status-files.ts";

/** Has the change make a move. Its hooks run once the change is driven. */
export async function moveStage(
  app: App,
  id: string,
  event: StatusEvent,
  stage: Stage,
): Promise<void> {
  const command: ChangeCommand = { type: "move", event, stage, wakes: true };
  await app.engine.send(id, command);
}

/** Recomputes the type, the confidence and the plan's counts from the documents. */
export async function refreshChange(app: App, id: string): Promise<void> {
  const facts = documentFacts(await readDocuments(app.home.documentsDir(id)));
  const command: ChangeCommand = { type: "refresh", facts };
  await app.engine.send(id, command);
  await writeStatusFiles(app, id);
}
