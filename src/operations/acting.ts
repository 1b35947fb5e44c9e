import type { App } from "../app/app.ts";
import { carry } from "../app/background/start.ts";
import type { RunView } from "../app/run-view.ts";
import { findRun } from "../app/runs.ts";
import { viewRun } from "../app/views/run.ts";
import { type Standing, viewStanding } from "../app/views/standing.ts";
import { InputError, type Reason } from "../kernel/errors.ts";
import type { Command } from "../kernel/machine.ts";
import type { Call } from "./operation.ts";

// What the operations on one run share.

export interface OfRun {
  /** A run's id, or the start of one. */
  readonly id: string;
}

export interface Acted {
  /** The whole id. */
  readonly id: string;
  /** What the run has yet to be told. A terminal gives it as it takes the run, and the server sends it. */
  readonly command?: Command;
  /** The run had ended, so nothing changed. The server refuses with this, and a terminal shows how it ended. */
  readonly late?: Reason | null;
}

/** A `reply` that says where the run stands. */
export async function standing<Input>(
  { app, perform }: Call<Input, Acted>,
  request: Input,
): Promise<Standing> {
  return viewStanding(app, await deliver(app, await perform(request)));
}

/** The same, once it has seen that the run goes on if it now can. */
export async function carriedOn<Input>(
  { app, perform }: Call<Input, Acted>,
  request: Input,
): Promise<Standing> {
  const id = await deliver(app, await perform(request));
  await carry(app, id);
  return viewStanding(app, id);
}

export async function deliver(app: App, { id, command, late }: Acted): Promise<string> {
  if (late) throw new InputError(late.code, late.message);
  if (command) await app.engine.send(id, command);
  return id;
}

export const look = async (app: App, prefix: string): Promise<RunView> =>
  viewRun(app, await findRun(app, prefix));

export const named = ({ id, title }: RunView): string => `${id} (${JSON.stringify(title)})`;
