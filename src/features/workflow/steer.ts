import type { App } from "../../app/app.ts";
import { InputError } from "../../kernel/errors.ts";
import { hasEnded } from "../../kernel/run.ts";
import { acceptedActions } from "../../steps/actions.ts";
import { type WorkflowCommand, workflowMachine } from "./machine/machine.ts";
import { workflowFacts } from "./record.ts";

/** Stops the turn of a workflow's agent, which goes on in the same conversation with these words. */
export async function steerAgent(
  app: App,
  id: string,
  text: string,
  node: string | null,
): Promise<void> {
  if (text.trim() === "")
    throw new InputError(
      "usage",
      "There is nothing to tell the agent. Give the words after the run's id.",
    );
  const command: WorkflowCommand = { type: "steer", text, node };
  await app.engine.send((await workingRun(app, id, node)) ?? id, command);
}

/** Whether an agent is at work, in the run or in a sub-workflow of it. */
export async function canSteer(app: App, id: string): Promise<boolean> {
  const { run } = await app.engine.view((await workingRun(app, id, null)) ?? id);
  const steer = { type: "steer", text: "any", node: null };
  return acceptedActions(workflowMachine, run, { steer }, Date.now()).length > 0;
}

/** The run, or the sub-workflow under it, in which the step is under way. */
async function workingRun(app: App, id: string, node: string | null): Promise<string | null> {
  const { summary, children } = await app.engine.view(id);
  if (hasEnded(summary.status)) return null;
  for (const child of children) {
    const found = await workingRun(app, child, node);
    if (found) return found;
  }
  const { at } = workflowFacts(summary) ?? { at: [] };
  return at.some((it) => it === (node ?? it)) ? id : null;
}
