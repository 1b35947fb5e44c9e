import { type RaiseAdvice, raiseIn } from "../../steps/limits.ts";
import type { App } from "../app.ts";
import { type Action, actionsFor } from "./actions.ts";
import { readableFiles } from "./files.ts";
import { type RunView, viewRun } from "./run.ts";

interface Extras {
  readonly actions: readonly Action[];
  readonly raise: RaiseAdvice | null;
}

/** A run as a person decides on it. */
export type Standing = Omit<RunView, "steps"> & Extras;

async function viewWithExtras(app: App, id: string, allSteps: boolean): Promise<RunView & Extras> {
  const run = await viewRun(app, id, allSteps);
  const [listing] = await app.engine.list({ idPrefix: id });
  return {
    ...run,
    actions: actionsFor(run, Boolean(listing?.ownerPid)),
    raise: raiseIn(run.reason),
  };
}

export async function viewStanding(app: App, id: string): Promise<Standing> {
  const { steps: _, ...standing } = await viewWithExtras(app, id, false);
  return standing;
}

/** With its steps, and the names of the files that can be read. */
export async function viewDetail(
  app: App,
  id: string,
  allSteps: boolean,
): Promise<RunView & Extras & { documents: string[] }> {
  const run = await viewWithExtras(app, id, allSteps);
  return { ...run, documents: [...(await readableFiles(app, run)).keys()] };
}
