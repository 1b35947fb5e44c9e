import { join } from "node:path";
import { readText } from "../../../adapters/files/durable.ts";
import type { World } from "../../../adapters/files/world.ts";
import type { Snapshot } from "../../../steps/workspace.ts";
import { type Intake, readIntake } from "../machine/documents/intake.ts";
import { readPlan } from "../machine/documents/plan.ts";
import { DOCUMENTS, type DocumentFacts } from "../machine/survey.ts";

/** Each is null if its file is missing. */
export type Documents = Readonly<Record<keyof typeof DOCUMENTS, string | null>>;

export async function readDocuments(dir: string): Promise<Documents> {
  const read = (name: string): Promise<string | null> => readText(join(dir, name));
  return {
    intake: await read(DOCUMENTS.intake),
    plan: await read(DOCUMENTS.plan),
    result: await read(DOCUMENTS.result),
    triage: await read(DOCUMENTS.triage),
    message: await read(DOCUMENTS.message),
  };
}

export function documentFacts(documents: Documents): DocumentFacts {
  const intake = readIntake(documents.intake ?? "");
  const plan = readPlan(documents.plan ?? "");
  return {
    intake: typeof intake === "string" ? null : intake.facts,
    plan: typeof plan === "string" ? null : plan.facts,
  };
}

/** For publishing. It is redacted before any part is cut, so that no half of a secret is left. */
export async function storedIntake(world: World, { documents }: Snapshot): Promise<Intake | null> {
  const hash = documents[DOCUMENTS.intake];
  const intake = readIntake(hash ? world.redact(await world.blobs.get(hash)) : "");
  return typeof intake === "string" ? null : intake;
}
