import { appendFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import type { AgentSpec } from "../../steps/agent.ts";
import type { Breakers, Meter } from "../../steps/limits.ts";
import type { Blobs } from "./blobs.ts";
import { readText, writeDurably } from "./durable.ts";
import type { Secrets } from "./secrets.ts";

export interface HomePaths {
  readonly dir: string;
  readonly serverToken: string;
  /** What no confined command may see. */
  readonly privatePaths: readonly string[];
  /** The config, the user's approvals and the caches, which no agent may write. */
  readonly trusted: { readonly file: string; readonly folders: readonly string[] };
}

/** What handlers know of this machine. None of them reads `process.env` for itself. */
export interface World {
  readonly env: NodeJS.ProcessEnv;
  readonly blobs: Blobs;
  /** The prompt templates that ship with Drover. */
  readonly promptsDir: string;
  /** For what can be made again. */
  readonly cacheDir: string;
  /** Where Drover keeps its own files. A worker has a home of its own besides its user's. */
  readonly homes: readonly HomePaths[];
  readonly secrets: Secrets;
  readonly meter: Meter;
  readonly breakers: Breakers;
  runDir(run: string): string;
  /** Throws if the turn's agent program would load settings that the user has not approved. */
  requireTrust(run: string, turn: AgentSpec): Promise<void>;
  /** Takes the secrets out of text that is to be stored or sent. */
  redact(text: string): string;
}

/** Only what exists can be hidden, so the server's token gets an empty file before any server has run. */
export function reserveTokens({ homes }: World): string[] {
  return homes.map(({ serverToken }) => {
    if (!existsSync(serverToken)) appendFileSync(serverToken, "", { mode: 0o600 });
    return serverToken;
  });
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
