import { expect, test } from "vitest";
import { Style } from "../../src/cli/render/style.ts";
import { loopOpening } from "../../src/features/loop/cli/render.ts";
import { stage } from "./stage.ts";

test("a loop's opening keeps its column, however long a node's name is", () => {
  const lines = loopOpening(new Style({}, {}), "id", stage().state.params);
  expect(lines.slice(1, 5)).toEqual([
    "  agents    executor: a",
    "            supervisor: a",
    "            scout: a",
    "  goal      goal: has goal",
  ]);
});
