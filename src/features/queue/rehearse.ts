import type { App } from "../../app/app.ts";
import { InputError } from "../../kernel/errors.ts";
import { remedy } from "../../kernel/remedy.ts";
import { changeState } from "../change/record.ts";
import { rehearseChange } from "../proof/rehearse-change.ts";
import type { QueueState } from "./machine/state.ts";

/**
 * Finds out now what would stop the night: a signer that waits, or a push that is refused. Gives
 * whether there was anything to rehearse.
 */
export async function rehearseEntries(app: App, { entries }: QueueState): Promise<boolean> {
  const due = entries.filter(({ state }) => state === "new");
  for (const { id, repo } of new Map(due.map((entry) => [entry.repo, entry])).values()) {
    const failed = await rehearseChange(app, changeState(await app.engine.view(id)));
    if (failed) {
      const message = `In ${repo}: ${failed}\nNothing was started.`;
      throw new InputError("rehearsal_failed", message, {
        remedies: [remedy("Start the queue even so", "repeat_with", { rehearse: false })],
      });
    }
  }
  return due.length > 0;
}
