import type { Reason } from "../../../kernel/errors.ts";
import type { Ending } from "../../../kernel/machine.ts";
import type { Agent, Permissions } from "../../../steps/agent.ts";
import type { BlobHash } from "../../../steps/context/prompt.ts";
import type { Check, Proof } from "../../../steps/proof.ts";
import type { PickConflict, Start } from "../../../steps/starting-point.ts";
import type { Base, Repository, Site, Workspace } from "../../../steps/workspace.ts";
import type { ChangeParams } from "../../change/machine/state.ts";
import type { Terms } from "../../change/machine/terms.ts";

/** A repository that the person named. The first is where the goal's agents work. */
export interface Named extends Omit<Start, "footing"> {
  readonly name: string;
  readonly repo: Repository;
}

export type GoalTerms = Terms & { readonly push?: boolean | undefined };

export interface GoalParams {
  readonly title: string;
  readonly request: BlobHash;
  readonly site: Site;
  readonly repos: readonly Named[];
  readonly terms: GoalTerms;
  /** Which plans are accepted unasked: any, or only one that keeps to the repositories that were named. */
  readonly accepts: "any" | "named" | null;
  readonly agents: Readonly<Record<"default" | "review", Agent>>;
  readonly sandboxGaps: ChangeParams["sandboxGaps"];
  readonly sandboxFallback: Exclude<Permissions, "sandboxed"> | null;
  readonly templates: ChangeParams["templates"];
  readonly limits: ChangeParams["limits"];
}

export interface Planned {
  readonly key: string;
  readonly title: string;
  readonly request: BlobHash;
  readonly after: readonly string[];
  /** The root of its repository's checkout. */
  readonly repo: string;
}

/** Each change comes after those that it follows. */
export interface Plan {
  readonly changes: readonly Planned[];
  /** The same, as `breakdown.json` has it. */
  readonly document: BlobHash;
}

export interface Queued {
  readonly queue: string;
  /** By key. */
  readonly ids: Readonly<Record<string, string>>;
}

/** All of the goal's changes in one repository, put together. */
export interface Combined {
  readonly name: string;
  readonly site: Site;
  readonly checks: readonly Check[];
  readonly base: Base;
  /** The commit that had none of them. */
  readonly since: string;
  readonly diff: BlobHash;
}

export interface Together {
  readonly repos: readonly Combined[];
  /** Each change that is in there, with the commit that it had. */
  readonly commits: Readonly<Record<string, string | null>>;
}

export interface Review {
  readonly missing: readonly string[];
  readonly remarks: readonly string[];
}

export type AgentStep = "breakdown" | "review";

export type Work =
  | { readonly do: "checkout" | "agent"; readonly step: AgentStep }
  | { readonly do: "ask-sandbox" | "ask" | "enqueue" | "combine" | "proof" }
  | { readonly do: "hold"; readonly reason: Reason };

export interface GoalState {
  readonly run: string;
  readonly params: GoalParams;
  readonly underway: { readonly key: string; readonly work: Work } | null;
  readonly serial: number;
  readonly visits: Readonly<Record<string, number>>;
  readonly workspace: Workspace | null;
  readonly plan: Plan | null;
  /** What the agent said of its latest plan. */
  readonly note: BlobHash | null;
  /** What the person said each time that they sent a plan back. */
  readonly feedback: readonly string[];
  readonly queued: Queued | null;
  readonly conflict: PickConflict | null;
  readonly together: Together | null;
  /** One for each of its repositories so far. */
  readonly proofs: readonly Proof[];
  readonly review: Review | null;
  readonly ending: Ending | null;
}

/** The repositories that a plan brings in by itself. */
export function unnamedRepos({ params, plan }: GoalState): string[] {
  const roots = new Set(plan?.changes.map(({ repo }) => repo));
  return [...roots].filter((root) => !params.repos.some(({ repo }) => repo.root === root));
}
