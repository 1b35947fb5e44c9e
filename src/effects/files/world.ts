import { join } from "node:path";
import type { Breakers, Meter } from "../../steps/terms.ts";
import type { Blobs } from "./blobs.ts";
import { readText, writeDurably } from "./durable.ts";
import type { Secrets } from "./secrets.ts";

/** What performers know of this machine. None of them reads `process.env` for itself. */
export interface World {
  readonly env: NodeJS.ProcessEnv;
  readonly blobs: Blobs;
  /** The prompt templates that ship with Drover. */
  readonly promptsDir: string;
  /** For what can be made again. */
  readonly cacheDir: string;
  /** Drover's own files, which no confined command may see. */
  readonly privatePaths: readonly string[];
  readonly secrets: Secrets;
  readonly meter: Meter;
  readonly breakers: Breakers;
  runDir(run: string): string;
  /** Takes the secrets out of text that is to be stored or sent. */
  redact(text: string): string;
}

/** What an effect writes down for its own `recover`, in case the journal never hears of it. */
export class Receipt<T> {
  readonly #path: string;

  constructor(world: World, { run, key }: { run: string; key: string }) {
    this.#path = join(world.runDir(run), "receipts", `${key.replaceAll("/", "_")}.json`);
  }

  write(value: T): Promise<void> {
    return writeDurably(this.#path, JSON.stringify(value));
  }

  async read(): Promise<T | null> {
    const text = await readText(this.#path);
    return text === null ? null : (JSON.parse(text) as T);
  }
}
