import { expect, test } from "vitest";
import { buildProgram } from "../../src/cli/program.ts";
import { KINDS } from "../../src/features/all.ts";
import { allOperations } from "../../src/operations/table.ts";

// Whatever is added to these lists is something that an agent may do to its own run.

test("the commands that are open to agents only read, but for `change refresh`", async () => {
  const open = [];
  const program = buildProgram((load, access) => async (...args) => {
    const { parent, _name: name } = args.at(-1);
    if ((access ?? (await load())).forAgents)
      open.push(parent.parent ? `${parent.name()} ${name}` : name);
  });
  for (const command of program.commands.flatMap((it) => [it, ...it.commands]))
    await command._actionHandler?.([]);
  expect(open.join(", ")).toBe(
    [
      "change diff, change list, change refresh, change history, backlog list, stats, queue status",
      "operator status, operator unit, operator state, operator log, pane map, pane questions",
      "watch list, note list, validate, graph, loop validate, report, ls, show, logs",
      "mcp, completion, __complete, config list, config get",
    ].join(", "),
  );
});

test("the operations that are open to agents only read", async () => {
  const open = (await allOperations(KINDS)).filter((it) => it.forAgents);
  expect(open.map(({ name }) => name).join(" ")).toBe(
    "get_updates list_runs list_repos get_run wait_for_run get_step get_graph get_diff get_log get_stats get_queue get_fleet map_panes",
  );
});
