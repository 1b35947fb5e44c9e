import { expect, test } from "vitest";
import { agentTask } from "../../src/steps/agent-task.ts";
import { NO_USAGE } from "../../src/steps/usage.ts";
import { withAgentTasks } from "../../src/steps/with-agent-tasks.ts";

const machine = withAgentTasks({
  begin: () => ["a", "b"],
  evolve: (keys, event) => keys.filter((key) => key !== event.dropped),
  owed: (keys) => keys.map((key) => agentTask.owe(key, {})),
  outline: () => ({}),
});

test("a turn counts once, whether it is under way, has ended or was dropped", () => {
  const turn = (path, type, costUsd) => ({
    ...{ type: `turn.${type}`, path, step: agentTask.kind },
    ...{ usage: { ...NO_USAGE, costUsd }, result: {} },
  });
  let state = machine.begin();
  const after = (event) => {
    state = machine.evolve(state, event);
    const { turns, costUsd } = machine.outline(state).spend;
    return `${turns} ${costUsd}`;
  };
  const events = [
    ...[turn("a", "began"), turn("a", "progressed", 1), turn("b", "progressed", 10)],
    ...[turn("a", "ended", 2), { dropped: "b" }, turn("a", "began")],
  ];
  expect(events.map(after)).toEqual(["1 null", "1 1", "2 11", "2 12", "2 12", "3 12"]);
  expect(Object.keys(state.spending)).toEqual(["a"]);
});
