import { onTestFinished } from "vitest";
import { startModelServer } from "../real/model-server.ts";

const DOCUMENTS = {
  intake: ["intake.md", "## Assumptions\n| 1 | Certain | a | b | S:90 R:90 A:90 D:90 |\n"],
  plan: ["plan.md", "## Tasks\n- [x] T Greet\n"],
  review: ["result.json", '{"verdict": "pass", "findings": {}}'],
};

export const stepOf = ({ prompts }) => /# Step: (\w+)/.exec(prompts.at(-1))?.[1];

export const agentSteps = (run) => run.steps.filter(({ context }) => context);

/**
 * A model that takes a change through, writing its files by the tool call that `put` makes. In
 * apply it makes the calls in `apply` too. `instead` may answer any request first.
 */
export async function scriptedChange({ put, apply = [], instead, cached = 0 }) {
  const server = await startModelServer({
    isPrompt: (text) => /# Step: |Drover checked your work/.test(text),
    script(turn) {
      const [name, text] = DOCUMENTS[stepOf(turn)] ?? [];
      const dir = /`([^`]*)\/(intake\.md|plan\.md|result\.json)`/.exec(turn.prompts.at(-1))?.[1];
      const resumed = turn.prompts.at(-1).includes("cut short");
      const calls = name
        ? [put(`${dir}/${name}`, text)]
        : [put("greeting.txt", "hello\n"), ...(resumed ? [] : apply)];
      const next = turn.tools.length > 0 ? calls[turn.results.length] : null;
      return instead?.(turn) ?? { cached, ...(next ?? { say: "Done." }) };
    },
  });
  onTestFinished(server.close);
  /** Each turn as the model saw it at its last request. Requests with no tools are asides. */
  const turns = () =>
    server.requests
      .filter(({ prompts, tools }) => prompts.length > 0 && tools.length > 0)
      .filter((it, index, all) => !(all[index + 1]?.results.length > it.results.length));
  return {
    ...server,
    turns,
    applied: () => turns().findLast((it) => stepOf(it) === "apply").results,
  };
}
