import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, vi } from "vitest";
import { tellsOfOutage } from "../../src/adapters/forges/outage.ts";
import {
  readBun,
  readCargo,
  readDeno,
  readGo,
  readUnittest,
} from "../../src/adapters/proof/results/flat.ts";
import { readSpec, readTap } from "../../src/adapters/proof/results/nested.ts";
import { linesOf } from "../../src/adapters/proof/results/printed.ts";
import { readJest, readJUnit } from "../../src/adapters/proof/results/reports.ts";
import { whyItFailed } from "../../src/adapters/proof/results/why-failed.ts";
import { ERROR_FORMATS, extractErrors } from "../../src/features/generate/handlers/errors.ts";
import { ciJob } from "../../src/features/proof/ci/job.ts";

// The diff's library asks which browser it is in, as it loads.
vi.stubGlobal("navigator", { userAgent: "", platform: "" });
const { editsIn, parsed } = await import("../../src/web/review/patch.ts");
vi.unstubAllGlobals();

const byLine = (read) => (text) => read(linesOf(text));

function patch(text) {
  const [before, after] = [{ mode: "100644" }, { mode: "100644" }];
  const rows = text.split("\n");
  const head = `@@ -1,${rows.length} +1,${rows.length} @@ ${rows[0]}`;
  const body = ["-", "+"].flatMap((sign) => rows.map((row) => sign + row));
  const diff = parsed({ path: "a", before, after, patch: [head, ...body].join("\n") });
  expect([diff.additionLines.length, editsIn(diff).length]).toEqual([rows.length, 1]);
  return diff;
}

function githubJob(text, dir) {
  writeFileSync(join(dir, "event.json"), text);
  return ciJob({ GITHUB_ACTIONS: "true", GITHUB_EVENT_PATH: join(dir, "event.json") });
}

const gitlabJob = (text) => ciJob(Object.fromEntries(text.split("\n").map((it) => it.split("="))));

export const FROM_TOOLS = {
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
  "bun test": [byLine(readBun), "(pass) a > b [1.0ms]\n(fail) c\nRan 2 tests across 1 file.\n"],
  "deno test": [byLine(readDeno), "running 1 test from ./a.ts\n  b ... FAILED (1ms)\n"],
  "failed checks": [
    (text) => [whyItFailed(text)],
    "\u001b[31m  1) a\n       b:\n     AssertionError: c\n      at d (e.js:1:2)\n",
    "____ test_a ____\nE   assert 1 == 2\n● b › c\n  error: 'd'\n FAIL  e.test.js > f\nthread 'g' panicked at h.rs:1:2:\n",
  ],
  "git's errors": [tellsOfOutage, "fatal: permission to a: The URL returned error: 503"],
  "lines in a diff": [patch, "a\r\n@@ -1 +1 @@\n-- b\ndiff --git c\n\\ No newline"],
  "GitHub's events": [
    githubJob,
    '{"pull_request": {"base": {"ref": "main", "sha": "a1"}, "head": {"ref": "b", "sha": "c2"}}}',
    '{"ref": "refs/heads/main", "before": "a1", "repository": {"default_branch": "main"}}',
  ],
  "GitLab's variables": [
    gitlabJob,
    "GITLAB_CI=true\nCI_COMMIT_BRANCH=main\nCI_DEFAULT_BRANCH=main\nCI_COMMIT_BEFORE_SHA=a1",
  ],
};
