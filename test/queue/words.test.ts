import { expect, test } from "vitest";
import { listItems } from "../../src/app/markdown-list.ts";
import { usualChoices } from "../../src/cli/render/choices.ts";
import { serviceUnit } from "../../src/features/fleet/operator/unit.ts";
import { deadlineAfter } from "../../src/features/queue/plan.ts";
import { overspent } from "../../src/steps/limits.ts";

const LIST = `---
tags:
  - work
---
# Tonight

<!--
- not tonight
-->
- [ ]

Some prose.

- [ ] Add a flag
  that takes a value

  - and a nested point
- [x] Done already
* Fix the \`$(thing)\`
---
1.\u00A0Third
\`\`\`
- no item
\`\`\`
`;

test.for([LIST, LIST.replaceAll("\n", "\r\n")])(
  "a list gives its open items, each with what is under it (%#)",
  (list) => {
    expect(listItems(list, "a.md")).toEqual([
      "Add a flag\nthat takes a value\n\n- and a nested point",
      "Fix the `$(thing)`",
      "Third",
    ]);
  },
);

test("a spent budget's way on is its raise, given once", () => {
  const amounts = (turns) => ({ usd: 1, tokens: 1, timeMs: 1, turns });
  const used = { run: { ...amounts(2), usd: 0 }, day: amounts(0) };
  const budget = { run: amounts(2), day: amounts(9) };
  const reason = overspent(budget, { run: "abc", used, raised: {} }, ["turns"]);
  const choices = usualChoices({
    id: "abc",
    status: "waiting",
    reason,
    questions: [],
    actions: ["resume"],
  });
  expect([choices[0].command, reason.message, reason.remedies]).toEqual([
    "drover resume abc --budget turns=4",
    "This run's budget is spent: 2 turns of 2 turns. The work is kept.",
    [
      {
        label: "Raise the budget",
        operation: "resume_run",
        arguments: { id: "abc", budget: "turns=4" },
      },
    ],
  ]);

  // An agent's words can end up in a message, and are no command of Drover's.
  const quoted = { code: "agent_failed", message: "No. `drover resume x --budget 9` raises it." };
  expect(
    usualChoices({
      id: "abc",
      status: "waiting",
      reason: quoted,
      questions: [],
      actions: ["resume"],
    }),
  ).toEqual([{ label: "resume", command: "drover resume abc" }]);
});

test("a deadline is the next such time, or a while from now", () => {
  const now = new Date(2030, 0, 31, 22).getTime();
  const times = ["07:00", "7am", "23:30", "8h", "2030-02-02T07:00"].map((text) =>
    deadlineAfter(text, now),
  );
  expect(times).toEqual(
    [
      [1, 1, 7],
      [1, 1, 7],
      [0, 31, 23, 30],
      [1, 1, 6],
      [1, 2, 7],
    ].map((parts) => new Date(2030, ...parts).getTime()),
  );
  for (const text of ["7", "25:00", "13pm", "soon", ""])
    expect(() => deadlineAfter(text, now)).toThrow(/is no time/);
});

test("a unit keeps its paths as text, and holds no secret", () => {
  const app = {
    env: { DROVER_HOME: "x", GH_TOKEN: "secret" },
    home: { dir: '/a "b" 100% <c>', operatorLog: "/log" },
  };
  const [systemd, launchd] = ["systemd", "launchd"].map((format) => serviceUnit(app, format));
  expect(systemd).toContain('Environment="DROVER_HOME=/a \\"b\\" 100%% <c>"');
  expect(launchd).toContain('<string>/a "b" 100% &lt;c></string>');
  expect(systemd + launchd).not.toContain("secret");
});
