import { readText, writeDurably } from "../../../adapters/files/durable.ts";
import { hashOf } from "../../../adapters/files/store.ts";
import type { App } from "../../../app/app.ts";
import { repositoryFile } from "../../../app/preferences.ts";
import { InputError } from "../../../kernel/errors.ts";
import type { BlobHash } from "../../../steps/context/prompt.ts";

/** It is in Drover's home, so that neither a commit nor an agent can add to it. */
export interface Stored {
  readonly kept: readonly string[];
  /** The ids of those that are not to be proposed again. */
  readonly dropped: readonly string[];
}

/** The same words have the same id, whoever proposes them. */
export const idOf = (text: string): string =>
  hashOf(text.toLowerCase().replace(/\.$/, "")).slice(0, 6);

const fileOf = (app: App, gitDir: string): string => repositoryFile(app, gitDir, "-lessons");

export async function readLessons(app: App, gitDir: string): Promise<Stored> {
  const file = fileOf(app, gitDir);
  try {
    const { kept = [], dropped = [] } = JSON.parse(
      (await readText(file)) ?? "{}",
    ) as Partial<Stored>;
    return { kept: kept.map((it) => it.trim()), dropped: dropped.map(String) };
  } catch {
    const message = `${file} is damaged. It holds this repository's lessons: copy out what you can, delete it, and add them again.`;
    throw new InputError("lessons_damaged", message);
  }
}

export function editLessons(
  app: App,
  gitDir: string,
  edit: (now: Stored) => Stored,
): Promise<void> {
  return app.exclusively(`lessons:${gitDir}`, async () => {
    const now = await readLessons(app, gitDir);
    await writeDurably(fileOf(app, gitDir), JSON.stringify(edit(now), null, 2));
  });
}

/** For a run that begins now. Null if there are none. */
export async function freezeLessons(app: App, gitDir: string): Promise<BlobHash | null> {
  const { kept } = await readLessons(app, gitDir);
  return kept.length > 0 ? app.world.blobs.put(kept.map((it) => `- ${it}`).join("\n")) : null;
}
