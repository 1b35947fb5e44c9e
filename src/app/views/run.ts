import { existsSync } from "node:fs";
import { join, parse } from "node:path";
import type { RunListing, RunRecord } from "../../kernel/engine.ts";
import type { Reason } from "../../kernel/errors.ts";
import type { WithSteps } from "../../kernel/mount.ts";
import { intended, type Run, type Status } from "../../kernel/run.ts";
import { type Question, question } from "../../kernel/waits.ts";
import { changeMachine } from "../../machines/change/machine.ts";
import type { ChangeFacts, ChangeOutline } from "../../machines/change/outline.ts";
import type { ChangeState } from "../../machines/change/state.ts";
import type { Publication } from "../../steps/ship.ts";
import { NO_SPEND, type Spend } from "../../steps/usage.ts";
import type { App } from "../app.ts";
import type { Home } from "../home.ts";
import { RECENT_STEPS, type StepView, stepsOf } from "./steps.ts";

export const STATUS_FILE = ".status.yaml";
export const HISTORY_FILE = ".history.jsonl";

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
  readonly children: readonly string[];
  readonly files: Readonly<Record<string, string>>;
}

/** A run as `do`, `resume` and `show` print it. */
export interface RunView extends RunBrief {
  readonly steps: readonly StepView[];
  readonly notes: readonly Reason[];
  readonly question: (Question & { readonly key: string }) | null;
  readonly shipped: Publication | null;
}

export function briefOf(home: Home, listing: RunListing): RunBrief {
  const { id, kind, summary, children } = listing;
  // A damaged run has only what every summary has.
  const outline: Partial<ChangeOutline> = summary as Partial<ChangeOutline>;
  const dir = home.documentsDir(id);
  const documents = (outline.documents ?? []).map((name) => [parse(name).name, join(dir, name)]);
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
    usage: outline.spend ?? NO_SPEND,
    change: outline.change ?? null,
    children,
    files: {
      ...Object.fromEntries(documents),
      status: join(dir, STATUS_FILE),
      history: join(dir, HISTORY_FILE),
      log: home.log(id),
    },
  };
}

export async function viewRun(app: App, id: string, allSteps = false): Promise<RunView> {
  const record = await app.engine.view(id);
  const limit = allSteps ? Number.POSITIVE_INFINITY : RECENT_STEPS;
  const asked = intended(changeMachine, changeRun(record)).find((it) => it.kind === question.kind);
  const { publication, ending } = changeState(record);
  return {
    ...briefOf(app.home, record),
    ...stepsOf(record, { limit, blobPath: (hash) => app.world.blobs.path(hash) }),
    question: asked ? { key: asked.key, ...question.spec(asked) } : null,
    shipped: ending?.status === "failed" ? null : publication,
  };
}

function changeRun(record: RunRecord): Run<WithSteps<ChangeState>> {
  return record.run as Run<WithSteps<ChangeState>>;
}

export function changeState(record: RunRecord): ChangeState {
  return changeRun(record).state.own;
}
