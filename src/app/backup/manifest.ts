import { join } from "node:path";
import { z } from "zod";
import { readText, writeDurably } from "../../adapters/files/durable.ts";
import { InputError } from "../../kernel/errors.ts";

const FILE = "backup.json";

export const FORMAT = 1;

/** The copy of Drover's home, inside a backup. */
export const HOME_COPY = "home";

const shape = z.object({
  format: z.number(),
  takenAt: z.string(),
  /** Runs hold absolute paths, so they can be restored only here. */
  home: z.string(),
  runs: z.number(),
  repositories: z
    .object({
      gitDir: z.string(),
      refs: z.record(z.string().regex(/^refs\/\S+$/), z.string().regex(/^[0-9a-f]+$/)),
      /** Null if the default branch of `origin` has every commit. */
      bundle: z.string().nullable(),
    })
    .array(),
});

export type Manifest = z.output<typeof shape>;

export type SavedRepository = Manifest["repositories"][number];

/** It is written last, so a folder that has one is a whole backup. */
export function writeManifest(dir: string, manifest: Manifest): Promise<void> {
  return writeDurably(join(dir, FILE), JSON.stringify(manifest, null, 2));
}

export async function readManifest(dir: string): Promise<Manifest> {
  let stored: Partial<Manifest> | null = null;
  try {
    stored = JSON.parse((await readText(join(dir, FILE))) ?? "");
  } catch {
    // Missing and damaged get the same advice, below.
  }
  if ((stored?.format ?? 0) > FORMAT) {
    const message = `${dir} was written by a newer Drover. Upgrade Drover. Nothing was changed.`;
    throw new InputError("backup_too_new", message);
  }
  const { data } = shape.safeParse(stored);
  if (data) return data;
  const message = `${dir} is not a whole backup: its ${FILE} is missing or damaged. Name a folder that a backup finished writing.`;
  throw new InputError("not_a_backup", message);
}
