import type { World } from "../adapters/files/world.ts";
import type { Engine } from "../kernel/engine.ts";
import type { Home } from "./home.ts";
import type { RunKind } from "./kind.ts";
import type { RunIndex } from "./run-index.ts";
import type { RunLog } from "./run-log.ts";

/** Where a command was given. */
export interface Place {
  readonly cwd: string;
  readonly env: NodeJS.ProcessEnv;
}

/** What use cases work with. */
export interface App extends Place {
  readonly kinds: readonly RunKind<App>[];
  readonly home: Home;
  readonly world: World;
  readonly engine: Engine;
  readonly log: RunLog;
  /** For a process that lists the runs again and again. */
  readonly index: RunIndex;
  /** For a run that exists: workers run it, and go on whether or not this process does. */
  isOnWorkers(run: string): boolean;
  exclusively<T>(resource: string, work: () => Promise<T>): Promise<T>;
  ifFree<T>(resource: string, work: () => Promise<T>): Promise<T | null>;
  holdersOf(prefix: string): { resource: string; pid: number }[];
}
