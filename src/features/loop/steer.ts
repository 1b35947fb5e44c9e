import type { App } from "../../app/app.ts";
import { InputError } from "../../kernel/errors.ts";
import { MAX_OWNER_CHARS, type Steer } from "./machine/owner.ts";

/** Writes to the owner's edge. The executor reads it before its next round. Gives what to tell the person. */
export async function steerLoop(
  app: App,
  id: string,
  text: string,
  standing: boolean,
): Promise<string> {
  if (text.trim() === "" || text.length > MAX_OWNER_CHARS) {
    const message = `Give from 1 to ${MAX_OWNER_CHARS} characters after the run's id.`;
    throw new InputError("usage", message);
  }
  const command: Steer = { type: "steer", text, standing };
  await app.engine.send(id, command);
  return "The executor reads that before its next round.";
}
