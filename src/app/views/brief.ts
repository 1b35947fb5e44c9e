import { existsSync } from "node:fs";
import { join, parse } from "node:path";
import type { ChangeFacts, ChangeOutline } from "../../features/change/machine/outline.ts";
import { HISTORY_FILE, STATUS_FILE } from "../../features/change/machine/status.ts";
import { type GenerateView, generationOf } from "../../features/generate/view.ts";
import type { LoopFacts, LoopOutline } from "../../features/loop/machine/outline.ts";
import type { ProofOutline } from "../../features/proof/machine/machine.ts";
import type { QueueFacts, QueueOutline } from "../../features/queue/machine/outline.ts";
import type { WorkflowFacts } from "../../features/workflow/machine/outline.ts";
import type { RunListing } from "../../kernel/engine.ts";
import type { Reason } from "../../kernel/errors.ts";
import type { Status } from "../../kernel/run.ts";
import { type Spend, spendOf } from "../../steps/usage.ts";
import type { Home } from "../home.ts";

/** A run as `ls --json` prints it. Scripts read it, so it only ever gains fields. */
export interface RunBrief {
  readonly id: string;
  readonly kind: string;
  readonly title: string;
  readonly status: Status;
  readonly reason: Reason | null;
  readonly repo: string | null;
  readonly branch: string | null;
  /** Null before it is made and after it is cleaned away. */
  readonly worktree: string | null;
  readonly createdAt: string;
  readonly updatedAt: string;
  readonly usage: Spend;
  readonly change: ChangeFacts | null;
  readonly workflow: WorkflowFacts | null;
  /** For a run of `drover prove`. */
  readonly proof: ProofOutline["proof"];
  readonly generate: GenerateView | null;
  readonly queue: QueueFacts | null;
  readonly loop: LoopFacts | null;
  readonly children: readonly string[];
  readonly files: Readonly<Record<string, string>>;
}

export function briefOf(home: Home, listing: RunListing): RunBrief {
  const { id, kind, summary, children } = listing;
  // A damaged run has only what every summary has.
  const outline: Partial<ChangeOutline> = summary as Partial<ChangeOutline>;
  const dir = home.documentsDir(id);
  const documents = (outline.documents ?? []).map((name) => [parse(name).name, join(dir, name)]);
  const queue = (summary as Partial<QueueOutline>).queue ?? null;
  const { generate, files } = generationOf(home, listing);
  const { loop = null, edges } = summary as Partial<LoopOutline>;
  return {
    id,
    kind,
    title: summary.title,
    status: summary.status,
    reason: summary.reason,
    repo: outline.root ?? null,
    branch: outline.branch ?? null,
    worktree: outline.worktree && existsSync(outline.worktree) ? outline.worktree : null,
    createdAt: new Date(listing.createdAt).toISOString(),
    updatedAt: new Date(listing.updatedAt).toISOString(),
    usage: spendOf(summary),
    change: outline.change ?? null,
    workflow: (summary.workflow as WorkflowFacts | undefined) ?? null,
    proof: (summary as Partial<ProofOutline>).proof ?? null,
    generate,
    queue,
    children: queue?.entries.map((entry) => entry.id) ?? children,
    loop,
    files: {
      ...files,
      ...edges,
      ...Object.fromEntries(documents),
      ...(outline.change && { status: join(dir, STATUS_FILE), history: join(dir, HISTORY_FILE) }),
      log: home.log(id),
    },
  };
}
