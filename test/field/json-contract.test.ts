import { test } from "vitest";
import { expectKept, shapeOf } from "../contract/golden.ts";
import { toy } from "../generate/support.ts";
import { NODES, START } from "../real/loop-agents.ts";
import { flow } from "../support/flow.ts";
import { scratch } from "../support/scratch.ts";

/** Runs commands in turn. `RUN` stands for the latest run that one of them printed. */
async function shapes(s, commands) {
  let run = null;
  const found = [];
  for (const [name, ...args] of commands) {
    const { json, code } = await s.drover(
      ...name.split(" "),
      ...args.map((it) => (it === "RUN" ? run : it)),
    );
    run = json.id ?? run;
    found.push(`${name} exits ${code}`, ...shapeOf(json, name));
  }
  return found;
}

test("a change's commands print all that they printed in the release", async () => {
  const commands = [
    ...[
      ["do", "Add a greeting"],
      ["show", "RUN", "--step", "apply"],
      ["logs", "RUN"],
      ["ls"],
      ["report"],
    ],
    ...[
      ["change list"],
      ["change history", "RUN"],
      ["change diff", "RUN"],
      ["change merge", "RUN"],
    ],
    ...[["stats"], ["change archive", "RUN"], ["clean"], ["prove"], ["cancel", "nothing"]],
    ...[
      ["config"],
      ["doctor"],
      ["backlog add", "Later"],
      ["backlog"],
      ["note add", "Mind this"],
      ["operator state"],
    ],
  ];
  expectKept("json-change", await shapes(scratch(), commands));
});

test("a queue's commands do", async () => {
  const commands = [
    ["queue add", "Add a greeting"],
    ["queue start", "--yes"],
    ["queue status"],
    ["queue merge", "--yes"],
  ];
  expectKept("json-queue", await shapes(scratch(), commands));
});

test("a workflow's commands do", async () => {
  const s = flow("work ask [shape=hexagon] start -> work -> ask -> exit");
  const commands = [
    ["validate", s.file],
    ["run", s.file],
    ["answer", "RUN", "exit"],
  ];
  expectKept("json-workflow", await shapes(s, commands));
});

test("a loop's and a generated project's do", async () => {
  const loop = await shapes(scratch({ agent: NODES, data: ["goal"] }), [
    ["loop start", ...START.slice(2)],
  ]);
  const job = await shapes(toy(), [["generate", "a library", "--type", "toy"]]);
  expectKept("json-loop-generate", [...loop, ...job]);
});
