import type { App } from "../../app/app.ts";
import { carry } from "../../app/background/start.ts";
import type { RunView } from "../../app/run-view.ts";
import { findRun } from "../../app/runs.ts";
import { viewRun } from "../../app/views/run.ts";
import { type Standing, viewStanding } from "../../app/views/standing.ts";
import type { ServerContext } from "../operation.ts";

/** Does something to a run, sees that it goes on if it now can, and says where it stands. */
export function acting<Input extends { id: string }>(
  act: (app: App, id: string, input: Input) => Promise<unknown>,
  then: (app: App, id: string) => Promise<unknown> = carry,
): (context: ServerContext, input: Input) => Promise<Standing> {
  return async ({ app }, input) => {
    const id = await findRun(app, input.id);
    await act(app, id, input);
    await then(app, id);
    return viewStanding(app, id);
  };
}

export const rest = async (): Promise<void> => {};

export const look = async (app: App, prefix: string): Promise<RunView> =>
  viewRun(app, await findRun(app, prefix));

export const named = ({ id, title }: RunView): string => `${id} (${JSON.stringify(title)})`;
