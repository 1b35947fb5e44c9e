import type { World } from "../../../adapters/files/world.ts";
import { withoutTokens } from "../../../adapters/process/environment.ts";
import { supervise } from "../../../adapters/process/supervise.ts";
import type { BlobHash } from "../../../steps/context/prompt.ts";
import type { ErrorFormat } from "./errors.ts";

const PROBE_TIMEOUT_MS = 60_000;

export interface ProjectFile {
  readonly path: string;
  readonly content: Buffer;
  readonly executable: boolean;
}

export interface BuildStep {
  readonly name: string;
  readonly dir: string;
  readonly run: string;
  /** Tried if `run` fails. */
  readonly fallback?: string | undefined;
  /** For a person, when an install fails through no fault of the model. */
  readonly advice: string;
  /** The files that list what it installs. Such a step has the network, and runs when they change. */
  readonly installs?: readonly string[] | undefined;
  /** Files under the home folder that it may read, although the sandbox hides them. */
  readonly reads: readonly string[];
  /** Text that its output must hold, since a test can end its runner with exit 0. */
  readonly expect?: string | undefined;
  readonly errors: ErrorFormat;
}

export interface Naming {
  readonly json: "snake" | "camel";
  readonly code: "snake" | "camel" | "pascal";
  readonly reserved: readonly string[];
}

/** A folder of templates and its `project-type.yaml`, frozen. Lists of paths hold patterns. */
export interface ProjectType {
  readonly name: string;
  /** Which schema its templates know. A type that an older job stored has neither of these. */
  readonly schema_version?: 1 | 2;
  /** The tests' sample data, which even a patch may rewrite. */
  readonly samples?: readonly string[];
  readonly names: Naming;
  readonly requires: readonly { name: string; run: string; install: string }[];
  readonly env: Readonly<Record<string, string>>;
  /** Folders under the home folder that its tools write to. They are made if they are missing. */
  readonly caches: readonly string[];
  readonly build: readonly BuildStep[];
  readonly output: readonly string[];
  /** The checks' settings, which no model may add, edit or delete. */
  readonly protected: readonly string[];
  /** The files that a model is shown before it writes. */
  readonly show: readonly string[];
  readonly guidance: string;
  readonly templates: readonly { path: string; base64: string; executable: boolean }[];
}

export async function thaw({ blobs }: World, type: BlobHash): Promise<ProjectType> {
  return JSON.parse(await blobs.get(type)) as ProjectType;
}

/** What the type needs and this machine lacks, with how to get it. Null if nothing is missing. */
export async function missingToolchain(
  type: ProjectType,
  env: NodeJS.ProcessEnv,
  { run, signal }: { run: string; signal: AbortSignal },
): Promise<string | null> {
  const launch = { run, signal, cwd: "/", env: { ...withoutTokens(env), ...type.env } };
  const lines = await Promise.all(
    type.requires.map(async ({ name, run: probe, install }) => {
      const argv = ["/bin/sh", "-c", probe];
      const exit = await supervise({ ...launch, argv, timeoutMs: PROBE_TIMEOUT_MS, onOutput() {} });
      return exit.code === 0 ? [] : `${type.name} needs ${name}. ${install}`.trim();
    }),
  );
  signal.throwIfAborted();
  return lines.flat().join("\n") || null;
}
