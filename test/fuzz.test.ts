import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { resetTime } from "../src/adapters/agents/reset-time.ts";
import { Secrets } from "../src/adapters/files/secrets.ts";
import { objectsIn } from "../src/adapters/process/objects.ts";
import { readChange } from "../src/adapters/proof/findings/read.ts";
import { readCargo, readGo, readUnittest } from "../src/adapters/proof/results/flat.ts";
import { readSpec, readTap } from "../src/adapters/proof/results/nested.ts";
import { readJest, readJUnit } from "../src/adapters/proof/results/reports.ts";
import { readIntake } from "../src/features/change/machine/documents/intake.ts";
import { readPlan } from "../src/features/change/machine/documents/plan.ts";
import { readTriage } from "../src/features/change/machine/documents/triage.ts";
import { readVerdict } from "../src/features/change/machine/documents/verdict.ts";
import { parseBlocks } from "../src/features/generate/handlers/blocks.ts";
import { ERROR_FORMATS, extractErrors } from "../src/features/generate/handlers/errors.ts";
import { readSchema } from "../src/features/generate/handlers/schema.ts";
import { compile } from "../src/features/workflow/dot/compile.ts";
import { Report } from "../src/features/workflow/dot/diagnostics.ts";
import { parseDot } from "../src/features/workflow/dot/parse.ts";
import { parseDuration } from "../src/kernel/duration.ts";
import { parseCondition } from "../src/steps/condition.ts";
import { ROOT } from "./support/scratch.ts";
import { seeded } from "./support/simulation.ts";

// Each parser gets damaged copies of sound input. It may refuse one, but may not throw or hang.
// `FUZZ_RUNS=20000 npm test -- fuzz` goes further.

const RUNS = Number(process.env.FUZZ_RUNS ?? 150);

const ODD = [
  ...["__proto__", "constructor", "null", "-1", "1e999", "\0", "\r", "\n", "\t", " ", "\uFEFF"],
  ...["\uD800", "😀", "{", "}", "[", "]", "(", ")", "<", '"', "'", "\\", "|", "#", "*", "!", "```"],
];

function damaged(sample, { next, pick }) {
  const upTo = (most) => Math.floor(next() * (most + 1));
  let text = sample;
  for (let cuts = upTo(3); cuts >= 0; cuts--) {
    const from = upTo(text.length);
    const to = from + pick([0, 1, 2, upTo(12), upTo(80)]);
    const word = pick(sample.match(/\w+|\W/g));
    const piece = pick([text.slice(from, to), pick(ODD), word]);
    // Thousands of one piece find deep recursion, and patterns that backtrack.
    const times = cuts === 0 && next() < 0.05 ? 4000 : pick([0, 1, 1, 2]);
    text = text.slice(0, from) + piece.repeat(times) + text.slice(to);
  }
  return text;
}

const byLine = (read) => (text) => read(text.split("\n"));

function graph(text) {
  const report = new Report();
  const parsed = parseDot(text, "a.dot", report);
  if (parsed) compile(parsed, { extras: new Map(), runChoice: {} }, report);
  else expect(report.diagnostics).not.toEqual([]);
  return parsed;
}

const edit = (path) => async (text) => {
  const reach = { files: new Set(), scripts: new Set(["test"]) };
  const read = (before, after) => readChange([{ path, before, after }], reach, new Secrets({}));
  await read(text, "");
  return (await read("", text)).findings[0];
};

const examples = readdirSync(join(ROOT, "examples"))
  .filter((name) => name.endsWith(".dot"))
  .map((name) => readFileSync(join(ROOT, "examples", name), "utf8"));

const PARSERS = {
  graphs: [
    graph,
    ...examples,
    'digraph { model_stylesheet="* { model: a; } .b { effort: low }" subgraph x { node [class=b] a -> b [label=x] } }',
  ],
  conditions: [
    parseCondition,
    '!(outcome=success && context.n >= 2) || note matches "^a+$" || x contains y',
  ],
  durations: [parseDuration, "1h 30m", "2.5s"],
  "limits' reset times": [
    (text) => resetTime(text, 1.7e12),
    "resets Jan 2, 2027 3:15am (America/Mexico_City)",
    "Try again in 2 days 3 hours 5 minutes.",
    "try again at 4:05 PM.",
  ],
  intakes: [
    readIntake,
    "# Intake: a\n**Type**: fix\n\n## Why\nB.\n\n## What Changes\n### C\n\n## Open Questions\n- D?\n\n## Assumptions\n| # | Grade | Decision | Rationale | Scores |\n|---|---|---|---|---|\n| 1 | Certain | E | F | S:90 R:90 A:90 D:90 |\n",
  ],
  plans: [
    readPlan,
    "# Plan: a\n\n## Requirements\nIt MUST.\n\n## Tasks\n- [ ] T001 [P] B <!-- rework: c -->\n* [x] T002 C\n\n## Acceptance\n- [ ] A-001 D\n",
  ],
  verdicts: [
    readVerdict,
    '```json\n{"verdict": "fail", "findings": {"must_fix": ["a", {"file": "b", "line": 1, "message": "c"}], "should_fix": [], "nice_to_have": []}}\n```',
  ],
  triage: [
    (text) => readTriage(text, ["1"]),
    '{"comments": [{"id": "1", "action": "fix", "reply": "A."}]}',
  ],
  "objects in prose": [(text) => objectsIn(text)[0], 'So: {"a": {"b": "}\\""}} and {"c": [1]}.'],
  blocks: [parseBlocks, "@@@ file src/a.js\none\n@@@ end\n@@@ done"],
  schemas: [
    (text) => readSchema(text, "schema.yaml"),
    readFileSync(join(ROOT, "test/generate/awkward.yaml"), "utf8"),
  ],
  "build errors": [
    (text) => ERROR_FORMATS.flatMap((format) => extractErrors(format, text))[0],
    'a.cs(1,2): error CS1: b [c.csproj]\nd.py:3:1: F401 e\nFAILED f.py::g - h\n  File "i.py", line 2\n./j.ts:1:2\nType error: k',
  ],
  TAP: [
    byLine(readTap),
    "TAP version 13\n# Subtest: a\n    not ok 1 - b\n      ---\n      location: '/c.js:1:1'\n      ...\n    1..1\nok 1 - a # SKIP\n1..1\n",
  ],
  "Node's spec reporter": [
    byLine(readSpec),
    "▶ a\n  ✔ b (1ms)\n  ✖ c (2ms) # TODO\n✖ a (3ms)\nℹ tests 2\n",
  ],
  "go test": [
    byLine(readGo),
    "=== RUN   TestA\n    a_test.go:3: b\n--- FAIL: TestA (0.00s)\n    --- SKIP: TestA/c (0.00s)\nFAIL\tm/a\t0.1s\n",
  ],
  "cargo test": [
    byLine(readCargo),
    "     Running unittests src/lib.rs (target/a)\nrunning 1 test\ntest a::b ... ok\ntest result: ok. 1 passed; 0 failed\n",
  ],
  unittest: [
    byLine(readUnittest),
    "test_a (b.C.test_a) ... ok\nFAIL: test_d (b.C.test_d)\nRan 2 tests in 0.1s\n\nFAILED (failures=1)\n",
  ],
  "Jest's report": [
    readJest,
    '{"testResults": [{"name": "/a.js", "status": "passed", "assertionResults": [{"ancestorTitles": ["b"], "title": "c", "fullName": "b c", "status": "passed"}]}]}',
  ],
  JUnit: [
    readJUnit,
    '<testsuites><testsuite name="a"><testcase classname="b" name="c" file="d.py" line="1"><failure message="e"/></testcase></testsuite></testsuites>',
  ],
  "edits to JavaScript tests": [
    edit("a.test.js"),
    'test.skip("a", () => { /* b */ expect(`c`).toBe(1); }); // eslint-disable\n',
  ],
  "edits to Python tests": [
    edit("test_a.py"),
    '@pytest.mark.skip(reason="a")\ndef test_b():\n    """c"""\n    assert d  # noqa\n',
  ],
  "edits to package.json": [
    edit("package.json"),
    '{"scripts": {"test": "jest", "pretest": "a"}, "jest": {"bail": 1}}',
  ],
};

test.for(Object.keys(PARSERS))("damaged %s are read or refused", async (name) => {
  const [read, ...samples] = PARSERS[name];
  // A sample that is refused as it stands would take the fuzzing nowhere.
  for (const sample of samples)
    expect(await read(sample), sample).toSatisfy(
      (it) => it && typeof it !== "string" && !it.problems?.length,
    );
  const random = seeded(1);
  for (let run = 0; run < RUNS; run++) {
    const text = damaged(random.pick(samples), random);
    await expect(
      (async () => void (await read(text)))(),
      JSON.stringify(text.slice(0, 400)),
    ).resolves.toBeUndefined();
  }
});
