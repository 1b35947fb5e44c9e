import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { decodeOutput } from "../../src/adapters/files/text.ts";
import { readIntake } from "../../src/features/change/machine/documents/intake.ts";
import { readPlan, reworkAction } from "../../src/features/change/machine/documents/plan.ts";
import { readVerdict } from "../../src/features/change/machine/documents/verdict.ts";

const even = (score) => `S:${score} R:${score} A:${score} D:${score}`;
const intake = (cells, head = "# Intake: Add export\n") =>
  `${head}\n## What Changes\n- An export button\n\n## Open Questions\n- Which format?\n\n## Assumptions\n| # | Grade | Decision | Rationale | Scores |\n|---|---|---|---|---|\n${cells.map((cell, index) => `| ${index + 1} | Certain | Choice ${index + 1} | Because | ${cell} |`).join("\n")}\n`;

const PLAN = `# Plan: export

## Requirements
It MUST export.

## Tasks (in order)
### Phase 1
- [x] T001 Write it
  - [ ] a detail, and no task
- [ ] T002 Test it

## Acceptance
- [x] A-001 It exports

## Notes
- [ ] not a task either
`;

const RESULT = `{\n"verdict": "fail",\n"findings": {"must_fix": ["A bug"], "should_fix": [], "nice_to_have": []}\n}\n`;

describe.each([
  ["CRLF", (text) => text.replaceAll("\n", "\r\n")],
  ["a byte-order mark", (text) => `\uFEFF${text}`],
  ["capital ticks", (text) => text.replaceAll("[x]", "[X]")],
  ["star bullets", (text) => text.replace(/^(\s*)- /gm, "$1* ")],
  ["a code fence", (text) => `\`\`\`json\n${text}\`\`\`\n`],
  ["a fence, CRLF and a mark", (text) => `\uFEFF\`\`\`\n${text}\`\`\`\n`.replaceAll("\n", "\r\n")],
])("with %s", (_, typed) => {
  const vary = (text) => decodeOutput(Buffer.from(typed(text)));
  test("each document reads the same", () => {
    expect(readIntake(vary(intake([even(64)])))).toEqual(readIntake(intake([even(64)])));
    expect(readPlan(vary(PLAN))).toEqual(readPlan(PLAN));
    expect(readVerdict(vary(RESULT))).toEqual(readVerdict(RESULT));
  });
});

describe("the confidence score", () => {
  test.each([
    [[even(90), even(64), even(34)], 3.4],
    [[even(80)], 5],
    [[even(50)], 4.5],
    [[even(20)], 3],
    [[even(18)], 2.9],
    [[even(0), even(0)], 0],
    [["S:100 R:0 A:0 D:100"], 4],
    [["S:0 R:100 A:100 D:0"], 4.7],
    [[], 0],
    [["unsure", even(101)], 0],
  ])("of %j is %d", (cells, score) => {
    expect(readIntake(intake(cells)).facts.confidence.score).toBe(score);
  });

  test("grades come from the scores, and not from the Grade column", () => {
    const { confidence } = readIntake(intake([80, 79, 50, 49, 20, 19].map(even))).facts;
    expect(confidence).toMatchObject({ certain: 1, confident: 2, tentative: 2, unresolved: 1 });
  });

  test("a pipe in a cell does not drop the row's penalty, and an unreadable row is counted", () => {
    const { facts } = readIntake(intake([`a | b | ${even(20)}`, "unsure"]));
    expect([facts.confidence.score, facts.unscored]).toEqual([3, 1]);
  });

  test("open questions come first, then the weakest assumptions, five at most", () => {
    const { questions } = readIntake(intake([90, 60, 10, 30, 70, 75].map(even))).facts;
    expect(questions).toEqual([
      "Which format?",
      ...[3, 4, 2, 5].map((it) => `Is this right? Choice ${it}`),
    ]);
  });
});

test.each([
  ["# Intake: Fix the build\n", "fix"],
  ["# Intake: Show must-fix findings\n", "feat"],
  ["# Intake: Rename the README\n", "refactor"],
  ["# Intake: Add a prefix\n\nThis has a test and a bug.\n", "feat"],
  ["# Intake: Fix typos\n**Type:** docs\n", "docs"],
])("the type of %j is %s", (head, type) => {
  expect(readIntake(intake([], head)).facts.type).toBe(type);
});

test("a plan counts the unindented boxes of its own sections", () => {
  expect(readPlan(PLAN).facts).toEqual({
    tasks: 2,
    tasksDone: 1,
    acceptance: 1,
    acceptanceDone: 1,
  });
  expect(readPlan("# Plan\nJust do it.")).toMatch(/no `## Tasks` section/);
  expect(readPlan("## Tasks\n- do it")).toMatch(/no line like/);
});

test.each([
  ["fix-code", PLAN.replace("[x] T001 Write it", "[ ] T001 Write it <!-- rework: a bug -->")],
  ["revise-plan", PLAN.replace("Test it", "Test it\n- [ ] T003 Document it")],
  ["revise-requirements", PLAN.replace("MUST", "MAY")],
])("a rework is known as %s from its plan", (action, after) => {
  expect(reworkAction(readPlan(PLAN), readPlan(after))).toBe(action);
});

describe("a review's result", () => {
  test("fails exactly when it has a must-fix finding", () => {
    expect(readVerdict(RESULT.replace('"fail"', '"pass"')).passed).toBe(false);
    expect(readVerdict('{"verdict": "PASS", "findings": {"should_fix": ["Meh"]}}').passed).toBe(
      true,
    );
  });

  test("is found inside prose, and keeps findings that are objects", () => {
    const text = `Here it is:\n\`\`\`json\n${RESULT.replace('"A bug"', '{"line": 3}')}\`\`\`\nThanks.`;
    expect(readVerdict(text).findings.must_fix).toEqual(['{"line":3}']);
  });

  test.each([
    ["", /not JSON/],
    ["[]", /not a JSON object/],
    ['{"verdict": "lgtm"}', /"pass" or "fail"/],
    ['{"verdict": "fail"}', /what must be fixed/],
    ['{"verdict": "pass", "findings": ["A bug"]}', /"findings"/],
    ['{"verdict": "pass", "findings": {"mustFix": ["A bug"]}}', /"findings"/],
    ['{"verdict": "pass", "must_fix": ["A bug"]}', /"findings"/],
  ])("%j is malformed", (text, why) => {
    expect(readVerdict(text)).toMatch(why);
  });
});

test("any text gives a document or a reason, and a score within its range", () => {
  const pieces = [
    ...PLAN.split("\n"),
    ...intake([even(3), even(70)]).split("\n"),
    "```",
    "|",
    RESULT,
  ];
  const text = fc
    .array(fc.oneof(fc.constantFrom(...pieces), fc.string({ unit: "binary" })))
    .map((it) => it.join("\n"));
  const property = fc.property(text, (source) => {
    for (const read of [readIntake, readPlan, readVerdict]) expect(read(source)).toBeTruthy();
    const score = readIntake(source).facts?.confidence.score ?? 0;
    expect(score >= 0 && score <= 5).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
