import { setTimeout as sleep } from "node:timers/promises";
import { hashOf } from "../../adapters/files/store.ts";
import { Tmux } from "../../adapters/tmux/tmux.ts";
import type { App } from "../../app/app.ts";
import type { RunListing } from "../../kernel/engine.ts";
import { DroverError, explain, InputError } from "../../kernel/errors.ts";
import { remedy } from "../../kernel/remedy.ts";
import type { FleetCommand } from "./machine/commands.ts";
import { begin } from "./machine/events.ts";
import { fleetMachine } from "./machine/machine.ts";
import type { FleetState } from "./machine/state.ts";

// Each tmux server has one fleet, known by its socket. Null stands for no tmux at all.

export type Socket = string | null;

const POLL_MS = 40;
const PATIENCE_MS = 60_000;

export function fleetId(socket: Socket): string {
  return `fleet-${hashOf(socket ?? "").slice(0, 12)}`;
}

export function requireTmux(env: NodeJS.ProcessEnv, socket: Socket): Tmux {
  if (socket) return new Tmux(socket, env);
  throw new InputError("no_tmux", "That needs tmux. Run it inside tmux, or name a tmux server.", {
    remedies: [remedy("Name its socket", "repeat_with", { tmuxSocket: null })],
  });
}

export async function fleetListing(app: App, socket: Socket): Promise<RunListing | undefined> {
  return (await app.engine.list({ kind: fleetMachine.kind, idPrefix: fleetId(socket) }))[0];
}

/** Reading a fleet that does not exist yet stores nothing. */
export async function fleetState(app: App, socket: Socket): Promise<FleetState> {
  if (!(await fleetListing(app, socket))) return begin({ socket });
  return (await app.engine.view(fleetId(socket))).run.state as FleetState;
}

export async function tellFleet(
  app: App,
  socket: Socket,
  command: FleetCommand,
  requestId?: string,
): Promise<void> {
  const id = fleetId(socket);
  if (!(await fleetListing(app, socket)))
    await app.engine.start({ id, kind: fleetMachine.kind, params: { socket } });
  await app.engine.send(id, command, requestId);
}

/** Waits for what a command comes to. With no operator, this process does the work. */
export async function untilFleet<T>(
  app: App,
  socket: Socket,
  result: (state: FleetState) => T | undefined | false,
): Promise<T> {
  const id = fleetId(socket);
  for (let waited = 0; waited < PATIENCE_MS; waited += POLL_MS) {
    const { run, ownerPid } = await app.engine.view(id);
    const state = run.state as FleetState;
    const found = result(state);
    if (ownerPid === null && Object.keys(state.jobs).length > 0) await visit(app, id);
    else if (found) return found;
    else await sleep(POLL_MS);
  }
  const message = "The operator has not got to it. It is saved.";
  throw new DroverError("operator_silent", message, {
    remedies: [remedy("See what came of it", "get_operator_log", {})],
  });
}

async function visit({ engine }: App, id: string): Promise<void> {
  const command: FleetCommand = { type: "visit", wakes: true };
  await engine.drive(id, { command, skipTimers: true }).catch((error: unknown) => {
    if (explain(error).code !== "run_owned") throw error;
  });
  const { stop } = (await engine.view(id)).run;
  if (stop) throw DroverError.from(stop.reason);
}

export function outcomeOf(
  app: App,
  socket: Socket,
  ticket: string,
): Promise<FleetState["outcomes"][number]> {
  return untilFleet(app, socket, ({ outcomes }) => outcomes.find((it) => it.ticket === ticket));
}
