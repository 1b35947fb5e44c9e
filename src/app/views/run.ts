import { sinceShipped } from "../../features/change/local-branch.ts";
import type { RunRecord } from "../../kernel/engine.ts";
import type { Reason } from "../../kernel/errors.ts";
import { hasEnded, intended } from "../../kernel/run.ts";
import { type Question, question } from "../../kernel/waits.ts";
import type { Publication } from "../../steps/ship.ts";
import type { App } from "../app.ts";
import { changeState, generateState, loopState, MACHINES } from "../machines.ts";
import { briefOf, type RunBrief } from "./brief.ts";
import { RECENT_STEPS, type StepView, stepsOf } from "./steps.ts";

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
  return asGitHasIt(app, {
    ...brief,
    files: { ...brief.files, ...(findings && { review: blobs.path(findings) }) },
    ...steps,
    question: questions[0] ?? null,
    questions,
    shipped:
      change?.ending?.status === "failed"
        ? null
        : ((change ?? loopState(record))?.publication ?? null),
  });
}

async function asGitHasIt(app: App, run: RunView): Promise<RunView> {
  const { id, change, shipped } = run;
  const reason = await sinceShipped(app, run);
  if (!reason || !change || !shipped) return run;
  if (reason.code === "merged")
    return { ...run, reason, change: { ...change, merged: change.commit } };
  // Git would merge whatever the branch holds now.
  const commands = { look: `drover change diff ${id}`, merge: `drover change merge ${id}` };
  return { ...run, reason, shipped: { ...shipped, ...commands } };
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
