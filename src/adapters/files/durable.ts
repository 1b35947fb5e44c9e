import { randomUUID } from "node:crypto";
import { mkdirSync, statSync } from "node:fs";
import { mkdir, open, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { errorCode } from "../../kernel/errors.ts";
import { decodeOutput } from "./text.ts";

type Content = string | Uint8Array | AsyncIterable<Uint8Array>;

/** After a crash or a power cut the file holds all of `text`, or is as it was. */
export async function writeDurably(path: string, text: Content): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  const temporary = `${path}.${randomUUID()}.tmp`;
  try {
    await synced(temporary, "w", text);
    await rename(temporary, path);
    await flush(dirname(path));
  } catch (error) {
    await rm(temporary, { force: true });
    throw error;
  }
}

/**
 * For a folder that a person has named. Node's recursive `mkdir` never returns where a file system
 * refuses with ENOENT although the parent is there, as /proc and some network mounts do.
 */
export function makeFolder(path: string, mode?: number): void {
  const isThere = (): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
  if (isThere()) return;
  if (dirname(path) !== path) makeFolder(dirname(path), mode);
  try {
    mkdirSync(path, { mode });
  } catch (error) {
    if (!isThere()) throw error;
  }
}

/** Waits until a file, or a folder's list of files, is on disk. */
export function flush(path: string): Promise<void> {
  return synced(path, "r");
}

async function synced(path: string, flags: string, text?: Content): Promise<void> {
  const file = await open(path, flags);
  try {
    if (text !== undefined) await writeFile(file, text);
    await file.sync();
  } finally {
    await file.close();
  }
}

/** For Drover's own files, and what an agent or a tool wrote. Null if there is no such file. */
export async function readText(path: string): Promise<string | null> {
  try {
    return decodeOutput(await readFile(path));
  } catch (error) {
    if (["ENOENT", "ENOTDIR", "EISDIR"].includes(errorCode(error) ?? "")) return null;
    throw error;
  }
}
