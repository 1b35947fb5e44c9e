import { createHash } from "node:crypto";
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { DroverError, errorCode } from "../../kernel/errors.ts";
import { writeDurably } from "./durable.ts";

/** What several machines share, by key. */
export interface Store {
  /** In words, for a message. */
  readonly name: string;
  /** Then all who share it are on one machine. */
  readonly isFolder: boolean;
  read(key: string): Promise<Buffer | null>;
  write(key: string, bytes: Buffer): Promise<void>;
  /** The names in a folder that sort after `after`, in order. */
  names(folder: string, after: string): Promise<string[]>;
}

export const hashOf = (content: string | Buffer): string =>
  createHash("sha256").update(content).digest("hex");

export async function putBlob(store: Store, bytes: Buffer): Promise<string> {
  const hash = hashOf(bytes);
  await store.write(`blobs/${hash}`, bytes);
  return hash;
}

export async function getBlob(store: Store, hash: string): Promise<Buffer> {
  const bytes = await store.read(`blobs/${hash}`);
  if (bytes && hashOf(bytes) === hash) return bytes;
  throw missingFrom(store, `blobs/${hash}`);
}

export function missingFrom(store: Store, key: string): DroverError {
  const message = `${key} is missing from ${store.name}, or damaged. Every worker and every client needs the same \`storage.bucket\`. Put that right, then resume.`;
  return new DroverError("blob_damaged", message);
}

/** Null if there is no such file. */
export function readBytes(path: string): Promise<Buffer | null> {
  return readFile(path).catch((error: unknown) => {
    if (errorCode(error) !== "ENOENT") throw error;
    return null;
  });
}

/** For workers and clients that are all on one machine. */
export function folderStore(dir: string): Store {
  return {
    name: `the folder ${dir}`,
    isFolder: true,
    read: (key) => readBytes(join(dir, key)),
    write: (key, bytes) => writeDurably(join(dir, key), bytes),
    async names(folder, after) {
      const names = await readdir(join(dir, folder)).catch(() => []);
      return names.filter((name) => name > after && !name.endsWith(".tmp")).sort();
    },
  };
}
