import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { BlobHash } from "../../context/prompt.ts";
import { DroverError, errorCode } from "../../kernel/errors.ts";
import { writeDurably } from "./durable.ts";

/** Text that is too large for an event, stored under its hash. */
export class Blobs {
  readonly #dir: string;

  constructor(dir: string) {
    this.#dir = dir;
  }

  async put(text: string): Promise<BlobHash> {
    const hash = hashOf(text);
    if ((await this.#read(hash)) === null) await writeDurably(this.path(hash), text);
    return hash;
  }

  async get(hash: BlobHash): Promise<string> {
    const text = await this.#read(hash);
    if (text !== null) return text;
    const message = `The stored text ${this.path(hash)} is missing or damaged. Restore it from a backup, or cancel this run; its code is safe in its repository.`;
    throw new DroverError("blob_damaged", message);
  }

  path(hash: BlobHash): string {
    return join(this.#dir, hash.slice(0, 2), hash.slice(2));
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

function hashOf(text: string): BlobHash {
  return createHash("sha256").update(text).digest("hex");
}
