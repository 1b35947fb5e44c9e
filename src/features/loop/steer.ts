import type { App } from "../../app/app.ts";
import { InputError } from "../../kernel/errors.ts";
import { loopMachine } from "./machine/machine.ts";
import { MAX_OWNER_CHARS, type Steer } from "./machine/owner.ts";

/** Writes to the owner's edge. The executor reads it before its next round. */
export async function steerLoop(
  app: App,
  id: string,
  text: string,
  standing: boolean,
): Promise<void> {
  const { kind } = await app.engine.view(id);
  if (kind !== loopMachine.kind)
    throw new InputError("not_a_loop", `Run ${id} is a ${kind}, and that command is for loops.`);
  if (text.trim() === "" || text.length > MAX_OWNER_CHARS) {
    const message = `Give from 1 to ${MAX_OWNER_CHARS} characters after the run's id.`;
    throw new InputError("usage", message);
  }
  const command: Steer = { type: "steer", text, standing };
  await app.engine.send(id, command);
}
