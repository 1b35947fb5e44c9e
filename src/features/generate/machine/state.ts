import { invariant, type Reason } from "../../../kernel/errors.ts";
import type { Agent, Permissions } from "../../../steps/agent.ts";
import type { BlobHash } from "../../../steps/context/prompt.ts";
import type { Archive, Store } from "../../../steps/storage.ts";
import type { Repository, Site, Snapshot, Workspace } from "../../../steps/workspace.ts";
import type { Build, BuildTerms, Received, Rendering, Upload } from "./contracts.ts";
import type { Phase } from "./table.ts";

export interface ModelTerms {
  readonly agent: Agent;
  /** If its sandbox cannot run here, why not, and how it runs instead if that is settled. */
  readonly sandboxGaps: Readonly<Record<string, string>>;
  readonly sandboxFallback: Permissions | null;
  readonly templates: Readonly<Record<string, BlobHash>>;
  readonly maxAttempts: number;
  readonly maxAgents: number;
  readonly retryDelayMs: number;
  readonly turnTimeoutMs: number;
}

export interface GenerateParams {
  readonly title: string;
  /** Tells the same request from another under one idempotency key. */
  readonly fingerprint: string;
  /** The repository that the job was started in, if any. It only decides where `ls` lists it. */
  readonly origin: Repository | null;
  readonly site: Site;
  readonly type: { readonly name: string; readonly blob: BlobHash };
  readonly description: BlobHash | null;
  readonly schema: BlobHash | null;
  /** Null leaves it all to the templates. */
  readonly model: ModelTerms | null;
  readonly build: BuildTerms;
  readonly store: Store;
}

export type ModelStep = "design" | "write" | "patch";

export type StepName =
  ModelStep | "load" | "render" | "assemble" | "build" | "apply" | "gather" | "pack" | "upload";

export interface GenerateState {
  readonly run: string;
  readonly params: GenerateParams;
  readonly phase: Phase;
  /** For a job that has failed, where and why. */
  readonly failure: { readonly in: Phase; readonly reason: Reason } | null;
  /** How the agent runs. Null while a person must say, because its sandbox cannot run. */
  readonly permissions: Permissions | null;
  readonly step: { readonly name: StepName; readonly key: string } | null;
  readonly visits: Readonly<Record<string, number>>;
  /** How many patches it may have in all. Each retry allows more. */
  readonly patchLimit: number;
  readonly snapshot: Snapshot | null;
  readonly schema: BlobHash | null;
  readonly rendering: Rendering | null;
  readonly received: Received | null;
  /** A reply has come, and its blocks are being read. */
  readonly parsing: boolean;
  readonly build: Build | null;
  readonly archive: Archive | null;
  readonly upload: Upload | null;
}

export const patchesOf = ({ visits }: GenerateState): number => visits.apply ?? 0;

export function known<T>(fact: T | null): T {
  invariant(fact !== null, "a step began before the one that it depends on had ended");
  return fact;
}

/** The project has no base but its own latest commit. */
export function workspaceAt(site: Site, snapshot: Snapshot): Workspace {
  const { commit, tree } = snapshot;
  const base = { name: site.branch, branch: site.branch, commit, tree, dirty: null };
  return { ...site, base, snapshot };
}

export function workspaceOf({ params, snapshot }: GenerateState): Workspace {
  return workspaceAt(params.site, known(snapshot));
}

export function mustAsk({ params, permissions }: GenerateState): boolean {
  return params.model !== null && permissions === null;
}

export function agentOf({ params, permissions }: GenerateState): Agent {
  return { ...known(params.model).agent, permissions: known(permissions) };
}
