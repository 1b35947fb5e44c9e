import type { RunRecord } from "../../kernel/engine.ts";
import type { Reason } from "../../kernel/errors.ts";
import { hasEnded, intended } from "../../kernel/run.ts";
import { question } from "../../kernel/waits.ts";
import { acceptedActions, usualOffers, withAccepted } from "../../steps/actions.ts";
import { readDecisions } from "../../steps/decisions.ts";
import type { App } from "../app.ts";
import { kindOf } from "../kind.ts";
import { controlOf, viewOf } from "../kinds.ts";
import type { Asked, RunView } from "../run-view.ts";
import { briefOf } from "./brief.ts";
import { RECENT_STEPS, stepsOf } from "./steps.ts";

export async function viewRun(app: App, id: string, allSteps = false): Promise<RunView> {
  const record = await app.engine.view(id);
  const view = await viewOf(app, record);
  const brief = briefOf(app, record);
  const questions = await questionsOf(app, record);
  const { blobs } = app.world;
  const named: string[] = [];
  const blobPath = (hash: string): string => {
    named.push(hash);
    return blobs.path(hash);
  };
  const stored = Object.entries(view.blobs?.(record) ?? {}).flatMap(([name, hash]) =>
    hash ? [[name, blobPath(hash)]] : [],
  );
  const steps = stepsOf(record, {
    limit: allSteps ? Number.POSITIVE_INFINITY : RECENT_STEPS,
    blobPath,
  });
  await blobs.fetch(named);
  const recorded = {
    ...brief,
    files: { ...brief.files, ...Object.fromEntries(stored) },
    ...steps,
    question: questions[0] ?? null,
    questions,
    shipped: view.shipped?.(record) ?? null,
    decisions: await readDecisions(view.decisions?.(record) ?? [], app.world),
  };
  const run = (await view.amend?.(app, recorded)) ?? recorded;

  const situation = {
    summary: record.summary,
    attended: record.ownerPid !== null,
    asks: questions.length > 0,
  };
  const offers = (await view.offers?.(app, record, situation, run)) ?? usualOffers(situation);
  const machine = await kindOf(app, record).machine();
  const actions = acceptedActions(machine, record.run, offers, Date.now());
  const { reason, notes } = run;
  const { resumeFlags = [] } = actions.includes("resume") ? await controlOf(app, record) : {};
  const accepted = (it: Reason): Reason =>
    withAccepted(it, { id, actions, resumeFlags, asks: situation.asks });
  const shown = { ...run, reason: reason && accepted(reason), notes: notes.map(accepted), actions };
  return view.mapReasons?.(shown, accepted) ?? shown;
}

/** A child run's question is its parent's too, since the parent waits on the answer. */
export async function questionsOf(app: App, record: RunRecord): Promise<Asked[]> {
  if (hasEnded(record.summary.status)) return [];
  const asked = intended(await kindOf(app, record).machine(), record.run)
    .filter(({ kind }) => kind === question.kind)
    .map((effect) => ({ run: record.id, key: effect.key, ...question.spec(effect) }));
  for (const child of record.children)
    asked.push(...(await questionsOf(app, await app.engine.view(child))));
  return asked;
}
