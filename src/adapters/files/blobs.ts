import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { DroverError, errorCode } from "../../kernel/errors.ts";
import type { BlobHash } from "../../steps/context/prompt.ts";
import { writeDurably } from "./durable.ts";
import { blobPath } from "./paths.ts";
import { getBlob, hashOf, putBlob, type Store } from "./store.ts";

type Shared = (() => Promise<Store | undefined>) | null;

const FETCHED_AT_ONCE = 16;

/** Text that is too large for an event, stored under its hash. */
export class Blobs {
  readonly #dir: string;
  readonly #shared: Shared;

  /** Where `shared` gives a store, that holds the blobs, and the folder is this machine's copy. */
  constructor(dir: string, shared: Shared = null) {
    this.#dir = dir;
    this.#shared = shared;
  }

  async put(text: string): Promise<BlobHash> {
    const hash = hashOf(text);
    if ((await this.#read(hash)) === null) await writeDurably(this.path(hash), text);
    const store = await this.#shared?.();
    if (store) await putBlob(store, Buffer.from(text));
    return hash;
  }

  async get(hash: BlobHash): Promise<string> {
    const text = await this.#read(hash);
    if (text !== null) return text;
    const store = await this.#shared?.();
    if (store) {
      const bytes = await getBlob(store, hash);
      await writeDurably(this.path(hash), bytes);
      return String(bytes);
    }
    const message = `The stored text ${this.path(hash)} is missing or damaged. Restore it from a backup, or cancel this run; its code is safe in its repository.`;
    throw new DroverError("blob_damaged", message);
  }

  /** Makes their paths real on this machine, as far as it can. */
  async fetch(hashes: readonly BlobHash[]): Promise<void> {
    const missing = this.#shared ? hashes.filter((hash) => !existsSync(this.path(hash))) : [];
    while (missing.length > 0)
      await Promise.allSettled(missing.splice(0, FETCHED_AT_ONCE).map((hash) => this.get(hash)));
  }

  path(hash: BlobHash): string {
    return blobPath(this.#dir, hash);
  }

  async #read(hash: BlobHash): Promise<string | null> {
    try {
      const text = await readFile(this.path(hash), "utf8");
      return hashOf(text) === hash ? text : null;
    } catch (error) {
      if (errorCode(error) === "ENOENT") return null;
      throw error;
    }
  }
}
