import type { App } from "../../app/app.ts";
import { InputError } from "../../kernel/errors.ts";
import { unlanded } from "./machine/landing.ts";
import { queueState } from "./record.ts";
import { standingOf } from "./standing.ts";

/** A yes is to the commits that the question listed, and a queue does not hear of a revision. */
export async function requireAsAsked({ engine }: App, queue: string): Promise<void> {
  const state = queueState(await engine.view(queue));
  for (const { id, standing: asked } of state.landing ? unlanded(state, state.landing) : []) {
    const now = standingOf(await engine.view(id));
    const isReworked = asked?.at === "shipped" && now.at !== "shipped";
    if (now.at === "merged" || (!isReworked && now.work?.commit === state.landing?.commits[id]))
      continue;
    const message = `Change ${id} has moved on since this was asked, so nothing was merged. Answer no, look at it, and order the merge again.`;
    throw new InputError("head_moved", message);
  }
}
