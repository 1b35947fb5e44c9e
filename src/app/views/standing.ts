import { type RaiseAdvice, raiseIn } from "../../steps/limits.ts";
import type { App } from "../app.ts";
import type { RunView } from "../run-view.ts";
import { readableFiles } from "./files.ts";
import { viewRun } from "./run.ts";

/** A run as a person decides on it. */
export type Standing = Omit<RunView, "steps"> & { readonly raise: RaiseAdvice | null };

export async function viewStanding(app: App, id: string): Promise<Standing> {
  const { steps: _, ...run } = await viewRun(app, id);
  return { ...run, raise: raiseIn(run.reason) };
}

/** With its steps, and the names of the files that can be read. */
export async function withDocuments(
  app: App,
  run: RunView,
): Promise<RunView & Standing & { documents: string[] }> {
  return {
    ...run,
    raise: raiseIn(run.reason),
    documents: [...(await readableFiles(app, run)).keys()],
  };
}
