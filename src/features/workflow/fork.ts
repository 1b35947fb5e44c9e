import type { App } from "../../app/app.ts";
import { newId, newSite } from "../../app/site.ts";
import { pickStep } from "../../app/views/step.ts";
import { InputError, invariant } from "../../kernel/errors.ts";
import type { RunStarted } from "../../kernel/run.ts";
import type { WorkflowEvent } from "./machine/events.ts";
import { begin, evolve } from "./machine/evolve.ts";
import { workflowMachine } from "./machine/machine.ts";
import { cursorOf, MAIN, type Origin, type WorkflowParams } from "./machine/state.ts";

/** Starts a new run at a step of an old one, with the files and context as they were on entry to it. */
export async function forkWorkflow(
  { engine, home }: App,
  source: string,
  step: string,
): Promise<string> {
  const record = await engine.view(source);
  const [started, ...events] = [...record.newestEvents()].reverse().map(({ event }) => event);
  const params = (started as RunStarted).params as WorkflowParams;
  if (record.kind !== workflowMachine.kind || !params.site || params.from?.parent) {
    throw new InputError(
      "cannot_fork",
      `Run ${source} is no workflow with a worktree of its own. Only those can be forked.`,
    );
  }

  const entries: { name: string; visit: number; origin: Origin | null }[] = [];
  let state = begin(params, source);
  let origin: Origin | null = null;
  for (const event of events as WorkflowEvent[]) {
    if (event.type === "workflow.ended") break;
    // A step inside a parallel branch is reached through its fork.
    if (event.type === "node.entered" && event.cursor === MAIN) {
      const { base, visits, outcomes, unrouted } = state;
      const { snapshot, context, memory, last } = cursorOf(state, MAIN);
      origin = {
        base,
        snapshot,
        context,
        memory,
        fork: { visits, outcomes, unrouted, last, node: event.node, via: event.via },
      };
    }
    if (event.type === "step.began") entries.push({ name: event.name, visit: event.visit, origin });
    if (Object.hasOwn(workflowMachine.events, event.type)) state = evolve(state, event);
  }
  const from = pickStep(source, entries, step).origin;
  invariant(from, "every step follows an entry of the main cursor");

  const id = newId();
  const site = {
    ...params.site,
    ...newSite(home, { ...params.site.repo, dir: "" }, { id, title: params.graph.name }),
  };
  const notes = [
    {
      code: "forked",
      message: `Forked from run ${source} at ${from.fork?.node}. Its conversations start afresh.`,
    },
  ];
  await engine.start({
    id,
    kind: workflowMachine.kind,
    params: { ...params, site, from, notes, sandboxFallback: state.sandboxFallback },
  });
  return id;
}
