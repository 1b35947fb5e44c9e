import { errorMessage } from "../../../kernel/errors.ts";
import { Guard } from "../guard.ts";
import type { Job, Tell } from "./protocol.ts";
import { Denied, type Tool, type Tools } from "./tool.ts";

/** The tools that the step may use, each with the step's hooks around it. */
export function guarded(tools: Tools, job: Job, tell: Tell): Tools {
  const guard = new Guard(job.equipment, job, (message) =>
    tell({ type: "note", code: "hook_decision", message }),
  );
  const wrapped = (name: string, tool: Tool): Tool => ({
    ...tool,
    async run(input) {
      const refusal = await guard.before(name, input);
      if (refusal) throw new Denied(refusal);
      const output = await tool.run(input).catch(async (error: unknown) => {
        await guard.after(name, input, { error: errorMessage(error) });
        throw error;
      });
      await guard.after(name, input, { output });
      return output;
    },
  });
  const offered = Object.entries(tools).filter(([name]) => guard.offers(name));
  const entries = offered.map(([name, tool]) => [name, wrapped(name, tool)]);
  // The library looks up whatever name the model says, and `constructor` must not be found.
  return Object.setPrototypeOf(Object.fromEntries(entries), null) as Tools;
}
