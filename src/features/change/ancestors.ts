import type { App } from "../../app/app.ts";
import { type ChangeState, carriedRuns } from "./machine/state.ts";
import { changeState } from "./record.ts";

/** Those of these changes that are neither merged nor rejected. */
export async function unlanded({ engine }: App, runs: readonly string[]): Promise<string[]> {
  const states = await Promise.all(runs.map(async (run) => changeState(await engine.view(run))));
  return states.flatMap(({ run, delivery }) => (delivery.merged || delivery.rejected ? [] : run));
}

/** Whether every change that it builds on has landed, but for those that it is to go `without`. */
export async function haveAncestorsLanded(
  app: App,
  state: ChangeState,
  without: readonly string[] = [],
): Promise<boolean> {
  const awaited = carriedRuns(state).filter((run) => !without.includes(run));
  return (await unlanded(app, awaited)).length === 0;
}
