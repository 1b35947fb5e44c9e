import { documentFacts, readDocuments } from "../../effects/change/documents.ts";
import { InputError } from "../../kernel/errors.ts";
import type { ChangeCommand } from "../../machines/change/commands.ts";
import type { Stage, StatusEvent } from "../../machines/change/stages.ts";
import type { App } from "../app.ts";
import { writeStatusFiles } from "./status-files.ts";

/** Has the change make a move. Its hooks run once the change is driven. */
export async function moveStage(
  app: App,
  id: string,
  event: StatusEvent,
  stage: Stage,
): Promise<void> {
  await refuseWorkers(app, `\`change ${event}\``);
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

/** An agent that could move stages, or answer for a person, could pass its own work. */
export async function refuseWorkers({ env, engine }: App, what: string): Promise<void> {
  if (!env.DROVER_STEP || !env.DROVER_RUN) return;
  if ((await engine.list({ idPrefix: env.DROVER_RUN })).length === 0) return;
  const message = `An agent may not run ${what}. Finish your step, and Drover moves the change on. Only \`change refresh\` is open to you.`;
  throw new InputError("not_for_agents", message);
}
