import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";
import { packageFile } from "../adapters/files/package-file.ts";
import { isFile } from "../adapters/files/user-files.ts";
import type { HomePaths } from "../adapters/files/world.ts";

/** Where Drover keeps its own files. */
export class Home implements HomePaths {
  readonly dir: string;
  readonly #runs: string;
  readonly #configDir: string;

  constructor(env: NodeJS.ProcessEnv) {
    const xdg = (name: string, fallback: string): string => {
      const dir = env[name];
      return join(dir && isAbsolute(dir) ? dir : join(env.HOME || homedir(), fallback), "drover");
    };
    const own = env.DROVER_HOME ? resolve(env.DROVER_HOME) : null;
    this.dir = own ?? xdg("XDG_STATE_HOME", ".local/state");
    this.#runs = join(this.dir, "runs");
    this.#configDir = own ?? xdg("XDG_CONFIG_HOME", ".config");
  }

  get configFile(): string {
    return configFileIn(this.#configDir);
  }

  get journal(): string {
    return join(this.dir, "journal.db");
  }

  get blobs(): string {
    return join(this.dir, "blobs");
  }

  /** Stands in for a bucket, where a cluster has none. */
  get shared(): string {
    return join(this.dir, "shared");
  }

  get operatorLog(): string {
    return join(this.dir, "operator.log");
  }

  get serverToken(): string {
    return join(this.dir, "server-token");
  }

  get cache(): string {
    return join(this.dir, "cache");
  }

  get privatePaths(): string[] {
    const journal = ["", "-wal", "-shm"].map((end) => this.journal + end);
    const folders = [this.blobs, this.shared, this.cache, this.#runs, this.worktree("")];
    return [...journal, ...folders, this.configFile, join(this.dir, "tmux")];
  }

  get trusted(): HomePaths["trusted"] {
    return { file: this.configFile, folders: [join(this.dir, "repositories"), this.cache] };
  }

  // A list asks for these of thousands of runs, and `join` would tidy the whole path each time.

  runDir(run: string): string {
    return `${this.#runs}/${run}`;
  }

  log(run: string): string {
    return `${this.runDir(run)}/log.jsonl`;
  }

  documentsDir(run: string): string {
    return `${this.runDir(run)}/documents`;
  }

  worktree(run: string): string {
    return join(this.dir, "worktrees", run);
  }
}

/** A folder's `config.yaml`, or its `config.yml` where it has only that. */
export function configFileIn(dir: string): string {
  const [usual, short] = [join(dir, "config.yaml"), join(dir, "config.yml")];
  return isFile(short) && !isFile(usual) ? short : usual;
}

/** Names this build of the machines. */
export function buildId(): string {
  return readFileSync(packageFile("dist", "build-id"), "utf8");
}

export function packageVersion(): string {
  return (JSON.parse(readFileSync(packageFile("package.json"), "utf8")) as { version: string })
    .version;
}
