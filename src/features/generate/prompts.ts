import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { World } from "../../adapters/files/world.ts";
import { freezeTemplates } from "../../app/templates.ts";
import type { BlobHash } from "../../steps/context/prompt.ts";

/** These tell an agent that its edits remain, and in a generation job only a whole reply counts. */
const REPLACED = ["retry", "resumption", "handover"];

/** The repository's own prompts, with `generate-NAME` standing in for each of those. */
export async function freezePrompts(
  world: World,
  root: string | null,
): Promise<Record<string, BlobHash>> {
  const frozen = root ? await freezeTemplates(world, root) : {};
  for (const name of REPLACED) {
    const standIn = `generate-${name}`;
    const shipped = join(world.promptsDir, `${standIn}.md`);
    frozen[name] = frozen[standIn] ?? (await world.blobs.put(await readFile(shipped, "utf8")));
  }
  return frozen;
}
