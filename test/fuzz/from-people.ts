import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { stringify } from "yaml";
import { addressOf } from "../../src/adapters/forges/address.ts";
import { parseRaise } from "../../src/app/config/budget.ts";
import { fileLayer } from "../../src/app/config/layer.ts";
import { listItems } from "../../src/app/markdown-list.ts";
import { commandsOfCi } from "../../src/app/toolchain/ci.ts";
import { storeAttachments } from "../../src/features/change/attachments.ts";
import { readCommitlint } from "../../src/features/change/handlers/commitlint.ts";
import { styleOf, subjectIn } from "../../src/features/change/handlers/subject.ts";
import { asLesson } from "../../src/features/change/machine/lessons.ts";
import { readSchema } from "../../src/features/generate/handlers/schema.ts";
import { changesIn } from "../../src/features/goal/cli/editor.ts";
import { readBreakdown } from "../../src/features/goal/machine/breakdown.ts";
import { timesOf } from "../../src/features/queue/plan.ts";
import { firstTime, timeZoneOf } from "../../src/features/schedule/cron.ts";
import { compile } from "../../src/features/workflow/dot/compile.ts";
import { Report } from "../../src/features/workflow/dot/diagnostics.ts";
import { parseDot } from "../../src/features/workflow/dot/parse.ts";
import { parseDuration } from "../../src/kernel/duration.ts";
import { parseCondition } from "../../src/steps/condition.ts";
import { revisionText } from "../../src/web/comments.ts";
import { ROOT } from "../support/scratch.ts";

const NOW = Date.UTC(2030, 0, 15, 12);

function graph(text) {
  const report = new Report();
  const parsed = parseDot(text, "a.dot", report);
  if (parsed) compile(parsed, { extras: new Map(), runChoice: {} }, report);
  else expect(report.diagnostics).not.toEqual([]);
  return parsed;
}

const examples = readdirSync(join(ROOT, "examples"))
  .filter((name) => name.endsWith(".dot"))
  .map((name) => readFileSync(join(ROOT, "examples", name), "utf8"));

/** A plan that is written out for its editor must come back the same. */
function plan(text) {
  const changes = readBreakdown({ changes: changesIn(text, "plan.yaml") });
  if (typeof changes === "string") return changes;
  const again = changesIn(stringify({ changes }, { lineWidth: 0 }), "plan.yaml");
  expect(readBreakdown({ changes: again })).toEqual(changes);
  return changes;
}

function cron(text) {
  const [line, zone] = text.split(" in ");
  const time = firstTime(line.trim(), timeZoneOf(zone ?? "UTC"), NOW);
  expect(time).toBeGreaterThan(NOW);
  return time;
}

function times(text) {
  const [at, deadline = "9h"] = text.split(" to ");
  const { notBefore, deadlineMs } = timesOf({ at, deadline }, null, NOW);
  expect(new Date(deadlineMs).getTime()).toBeGreaterThan(notBefore?.untilMs ?? -Infinity);
  return deadlineMs;
}

function lesson(text) {
  const kept = asLesson(text);
  expect(asLesson(kept)).toBe(kept);
  return [kept];
}

async function attachments(name) {
  const file = { name, content: "a" };
  const stored = await storeAttachments({ blobs: { put: () => "" } }, [file, file]);
  const names = stored.attachments.map((it) => it.name);
  for (const it of names) {
    expect(it).toMatch(/^[\p{L}\p{M}\p{N}_][\p{L}\p{M}\p{N}._-]*$/u);
    expect(Buffer.byteLength(it)).toBeLessThan(255);
  }
  expect(names[0]).not.toBe(names[1]);
  return names;
}

function commitStyle(text) {
  const history = text.split("\n");
  const subject = subjectIn(styleOf(history), { title: history[0], type: "fix", paths: ["a.js"] });
  expect([...subject].length).toBeLessThanOrEqual(72);
  return [subject];
}

const commitlint = (name) => (text) => {
  const style = styleOf([], readCommitlint(name, text));
  const subject = subjectIn(style, { title: "Add a", type: "feat", paths: ["a.js"] });
  expect(subject).not.toMatch(/^$|\n/);
  return [subject];
};

function ciFile(text) {
  const folder = { dir: "", text: () => text, names: (dir) => (/hub/.test(dir) ? ["a.yml"] : []) };
  const commands = commandsOfCi(Object.assign(folder, { lineage: [folder] }));
  return commands.length > 0 && commands;
}

const comment = (text) => ({ file: "a.js", side: "new", first: 1, line: 2, code: text, text });

export const FROM_PEOPLE = {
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
  schemas: [
    (text) => readSchema(text, "schema.yaml"),
    readFileSync(join(ROOT, "test/generate/awkward.yaml"), "utf8"),
  ],
  configs: [
    (text) => fileLayer("config.yaml", text),
    "check: npm test # a\nproviders:\n  b: &b { command: [c, d] }\n  e: *b\ntimeouts: { check: 1h }\n",
  ],
  "edited plans": [
    plan,
    "changes:\n  - key: a\n    request: |-\n      Add a\n\n      It is 20%.\n    after: []\n  - { key: 2, request: &r Add b, after: [a], repo: site }\n",
  ],
  "cron lines": [cron, "*/15 1-5,22 1 jan-jun mon-fri in Europe/Berlin", "@daily", "0 3 L * 5#2"],
  "a queue's times": [times, "23:00 to 7am", "2030-01-31T23:00+01:00 to 1h 30m", "now"],
  "raised budgets": [parseRaise, "usd=5, day.time = 12h"],
  lists: [
    (text) => listItems(text, "a.md"),
    "---\ntitle: a\n---\n# B\n- [ ] c\n    d\n1. ~~e~~ (f)\n<!-- g -->\n* * *\n```\n- h\n```\n* [x] <s>i</s>\n",
  ],
  lessons: [lesson, "Keep the cafe\u0301's money\u200B in  whole cents."],
  "attachments' names": [attachments, "C:\\Users\\é/../Screen Shot 1.png", ".-a.tar.gz"],
  "commit styles": [
    commitStyle,
    'fix(parser)!: Read a-b, c.\nFeat: d\nweb/ui: e\n[AB-1] f\nRevert "g"\nv1.2.3',
  ],
  "commitlint's JavaScript": [
    commitlint("commitlint.config.js"),
    '// a\nexport default { extends: ["config-conventional"], rules: { "type-enum": [2, "always", ["feat", "fix"]], "header-max-length": [2, "always", 50] } }',
  ],
  "commitlint's YAML": [
    commitlint(".commitlintrc.yml"),
    "rules: &a\n  scope-empty: [2, never]\n  subject-case: [2, always, [sentence-case]]\nb: *a\n",
  ],
  "CI's own files": [
    ciFile,
    "on: [push]\njobs:\n  a:\n    steps:\n      - run: |\n          npm ci && npm \\\n            test # b\n        working-directory: .\nc:\n  script: [make lint]\n",
  ],
  "remote addresses": [
    (url) => addressOf("origin", url, {}, { GITLAB_HOST: "https://git.example.com/lab" }),
    "git@github.com:team/app.git",
    "https://me:pw@git.example.com/lab/group/sub/app.git/",
    "ssh://git@codeberg.org:22/team/app",
  ],
  "comments on a diff": [(text) => [revisionText("", [comment(text)])], "if (a) {\n  b();\n}"],
};
