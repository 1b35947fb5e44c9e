import { join } from "node:path";
import { readText } from "../../../adapters/files/durable.ts";
import { readIntake } from "../machine/documents/intake.ts";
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
