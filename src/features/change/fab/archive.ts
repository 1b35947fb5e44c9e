import { existsSync } from "node:fs";
import { mkdir, readlink, rename, rm, symlink } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { writeDurably } from "../../../adapters/files/durable.ts";
import { readUserText } from "../../../adapters/files/user-files.ts";
import { InputError } from "../../../kernel/errors.ts";
import { STATUS_FILE } from "../machine/status.ts";
import { CHANGES_DIR } from "../machine/survey.ts";
import type { FabFolder } from "./folders.ts";

// These are the only commands that edit the user's checkout, as fab-kit's do. They commit nothing.

const POINTER = ".fab-status.yaml";

export const archiveDir = (root: string): string => join(root, CHANGES_DIR, "archive");

/** The name of the folder that fab-kit takes for the active one. */
export async function pointedAt(root: string): Promise<string | null> {
  const target = await readlink(join(root, POINTER)).catch(() => null);
  return target && basename(dirname(target));
}

export async function pointAt(root: string, name: string): Promise<void> {
  await rm(join(root, POINTER), { force: true });
  await symlink(join(CHANGES_DIR, name, STATUS_FILE), join(root, POINTER));
}

/** Each step is harmless to repeat, so running it again finishes what a crash began. */
export async function archiveFolder(root: string, { name, dir, title }: FabFolder): Promise<void> {
  const [, year, month = "", id = ""] = /^(\d\d)(\d\d)\d\d-(\w{4})-/.exec(name) ?? [];
  if (!dir.startsWith(archiveDir(root)))
    await move(dir, join(archiveDir(root), year ? `20${year}` : "", month, name));
  await editIndex(root, name, (lines) => {
    const first = lines.findIndex((line) => line.startsWith("- "));
    const entry = `- **${name}** — ${title}`;
    return first < 0 ? [...lines, "", entry] : lines.toSpliced(first, 0, entry);
  });
  if (id) await rm(join(root, ".fab-dispatch", id), { recursive: true, force: true });
  if ((await pointedAt(root)) === name) await rm(join(root, POINTER));
}

export async function restoreFolder(root: string, { name, dir }: FabFolder): Promise<void> {
  if (dir.startsWith(archiveDir(root))) await move(dir, join(root, CHANGES_DIR, name));
  if (existsSync(join(archiveDir(root), "index.md"))) await editIndex(root, name, (lines) => lines);
}

async function move(from: string, to: string): Promise<void> {
  if (existsSync(to))
    throw new InputError(
      "folder_exists",
      `${to} is there already, so ${from} was not moved. Remove one of them.`,
    );
  await mkdir(dirname(to), { recursive: true });
  await rename(from, to);
}

/** `edit` is given the index without that change's line. */
async function editIndex(
  root: string,
  name: string,
  edit: (lines: string[]) => string[],
): Promise<void> {
  const file = join(archiveDir(root), "index.md");
  const lines = (readUserText(file) ?? "# Archive Index").trimEnd().split("\n");
  const others = lines
    .filter((line) => !line.startsWith(`- **${name}**`))
    .join("\n")
    .trimEnd();
  await writeDurably(file, `${edit(others.split("\n")).join("\n")}\n`);
}
