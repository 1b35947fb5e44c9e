import { existsSync } from "node:fs";
import { join, parse } from "node:path";
import type { RunListing, RunRecord } from "../../kernel/engine.ts";
import type { Reason } from "../../kernel/errors.ts";
import { hasEnded, intended, type Status } from "../../kernel/run.ts";
import { type Question, question } from "../../kernel/waits.ts";
import type { ChangeFacts, ChangeOutline } from "../../machines/change/outline.ts";
import { HISTORY_FILE, STATUS_FILE } from "../../machines/change/status.ts";
import type { LoopFacts, LoopOutline } from "../../machines/loop/outline.ts";
import type { ProofOutline } from "../../machines/proof/machine.ts";
import type { QueueFacts, QueueOutline } from "../../machines/queue/outline.ts";
import type { WorkflowFacts } from "../../machines/workflow/outline.ts";
import type { Publication } from "../../steps/ship.ts";
import { type Spend, spendOf } from "../../steps/usage.ts";
import type { App } from "../app.ts";
import { type GenerateView, generationOf } from "../generate/view.ts";
import type { Home } from "../home.ts";
import { changeState, generateState, loopState, MACHINES } from "../machines.ts";
import { RECENT_STEPS, type StepView, stepsOf } from "./steps.ts";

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

export type Asked = Question & { readonly run: string; readonly key: string };

/** A run as `do`, `resume` and `show` print it. */
export interface RunView extends RunBrief {
  readonly steps: readonly StepView[];
  readonly notes: readonly Reason[];
  /** The first of `questions`. */
  readonly question: Asked | null;
  readonly questions: readonly Asked[];
  readonly shipped: Publication | null;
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

export async function viewRun(app: App, id: string, allSteps = false): Promise<RunView> {
  const record = await app.engine.view(id);
  const limit = allSteps ? Number.POSITIVE_INFINITY : RECENT_STEPS;
  const change = record.kind === "change" ? changeState(record) : null;
  const brief = briefOf(app.home, record);
  const questions = await questionsOf(app, record);
  const findings = change?.reviews.at(-1)?.findings;
  const { blobs } = app.world;
  const named = [findings ?? [], generateState(record)?.schema ?? []].flat();
  const blobPath = (hash: string): string => {
    named.push(hash);
    return blobs.path(hash);
  };
  const steps = stepsOf(record, { limit, blobPath });
  await blobs.fetch(named);
  return {
    ...brief,
    files: { ...brief.files, ...(findings && { review: blobs.path(findings) }) },
    ...steps,
    question: questions[0] ?? null,
    questions,
    shipped:
      change?.ending?.status === "failed"
        ? null
        : ((change ?? loopState(record))?.publication ?? null),
  };
}

/** A child run's question is its parent's too, since the parent waits on the answer. */
export async function questionsOf(app: App, record: RunRecord): Promise<Asked[]> {
  const machine = MACHINES.find(({ kind }) => kind === record.kind);
  if (!machine || hasEnded(record.summary.status)) return [];
  const asked = intended(machine, record.run)
    .filter(({ kind }) => kind === question.kind)
    .map((effect) => ({ run: record.id, key: effect.key, ...question.spec(effect) }));
  for (const child of record.children)
    asked.push(...(await questionsOf(app, await app.engine.view(child))));
  return asked;
}
