import { expect, test } from "vitest";
import { readCommitlint } from "../../src/features/change/handlers/commitlint.ts";
import { withTrailer, wrap } from "../../src/features/change/handlers/message.ts";
import { styleOf, subjectIn } from "../../src/features/change/handlers/subject.ts";
import { stage } from "./stage.ts";

const WORK = {
  title: "Parse the date",
  type: "feat",
  paths: ["test/a.test.js", "net/http/date.js"],
};

test.for([
  [[], "feat: parse the date"],
  [["Add a", "Fix the b", "Bump c from 1 to 2"], "Parse the date"],
  [["add a", "fix the b"], "parse the date"],
  [["Add a thing.", "Fix the bug."], "Parse the date."],
  [["fix: mend a", "feat(b): add b", "Tidy"], "feat: parse the date"],
  [["fix: Mend a", "feat(b): Add b"], "feat: Parse the date"],
  [["os: mend a", "net/http: add b"], "net/http: parse the date"],
  [["os: mend a", "io: add b"], "date: parse the date"],
  [["ABC-1: Mend a", "ABC-2: Add b"], "Parse the date"],
  [["Fix: Mend a", "Feat(b): Add b"], "Feat: Parse the date"],
  [["FIX: mend a", "DOCS: add b"], "FEAT: parse the date"],
  [["Исправить разбор.", "Добавить дату."], "Parse the date."],
])("after %j a subject is %j", ([history, subject]) => {
  expect(subjectIn(styleOf(history), WORK)).toBe(subject);
});

test.for([
  ["fix(io): Mend it", "fix(io): mend it"],
  ["ABC-12 Mend it", "ABC-12 Mend it"],
  ["UTF-8 names are read", "feat: UTF-8 names are read"],
  ["解析".repeat(40), `feat: ${"解析".repeat(32)}解…`],
  ["API calls wait", "feat: API calls wait"],
  [`${"lengthy ".repeat(8)}overlong`, `feat: ${"lengthy ".repeat(7)}lengthy…`],
])("the title %j becomes %j", ([title, subject]) => {
  expect(subjectIn(styleOf([]), { ...WORK, title })).toBe(subject);
});

test.for([
  [
    "package.json",
    '{"commitlint": {"extends": ["@commitlint/config-conventional"]}}',
    "feat: parse the date",
  ],
  [
    "package.json",
    '{"devDependencies": {"@commitlint/config-conventional": "1"}}',
    "Parse the date",
  ],
  [
    ".commitlintrc.yml",
    "\uFEFFrules:\r\n  type-enum:\r\n    - 2\r\n    - always\r\n    - [feature, bug]\r\n",
    "feature: parse the date",
  ],
  [".commitlintrc.yml", "rules: *nowhere", "Parse the date"],
  [
    "commitlint.config.js",
    "({ extends: ['@commitlint/config-conventional'], rules: { 'type-enum': [2, 'always', [...usual, 'wip']] } })",
    "feat: parse the date",
  ],
  [
    ".commitlintrc.json",
    '// Ours\r\n{"rules": {"type-empty": [2, "never"]}}\r',
    "feat: parse the date",
  ],
  [".commitlintrc", "{ not: [valid", "Parse the date"],
  [
    "commitlint.config.ts",
    `export default { extends: ['@commitlint/config-conventional'], rules: {
      // 'header-max-length': [2, 'always', 5],
      'header-max-length': [RuleConfigSeverity.Error, 'always', 24],
      'subject-case': [2, 'always', 'sentence-case'],
      'scope-empty': [2, 'never'],
      'scope-enum': [2, 'always', [
        'ui', // the pages
        'http',
      ]],
    }}`,
    "feat(http): Parse the…",
  ],
])("%s with %j overrules a plain history", ([name, text, subject]) => {
  expect(subjectIn(styleOf(["Add a", "Add b"], readCommitlint(name, text)), WORK)).toBe(subject);
});

test("a title's own prefix is no type unless the config allows it", () => {
  const style = styleOf([], { isConventional: true, types: ["feat", "deps"] });
  const subjects = ["deps: add a", "parser: add a"].map((title) =>
    subjectIn(style, { ...WORK, title }),
  );
  expect(subjects).toEqual(["deps: add a", "feat: parser: add a"]);
});

test("a body is wrapped at its spaces, and keeps its lines and its bullets", () => {
  const [line, url] = ["word ".repeat(14).trim(), `https://${"x".repeat(80)}`];
  expect(wrap(`short\n\n- ${line} more\n${url}`)).toBe(`short\n\n- ${line}\n  more\n${url}`);
});

test("Drover's trailer joins those that a rewritten message has", () => {
  expect(withTrailer("a\r\n\r\nSigned-off-by: b\r\n", "T: c")).toBe(
    "a\n\nSigned-off-by: b\nT: c\n",
  );
});

test("a message that is always refused spends no repair, and waits for a person", async () => {
  let isFine = false;
  const s = stage({ agent: { ship: (t) => t.doc("commit-message.txt", `Try ${t.n}`) } });
  const { commit } = s.effects;
  const [rejected, ofMessage] = await Promise.all(["It is REFUSED", "old"].map(s.blobs.put));
  s.effects.commit = (spec) => (isFine ? commit(spec) : { rejected, lastLines: "No.", ofMessage });
  const { reason } = await s.do();
  expect([reason.code, s.calls("apply").length]).toEqual(["message_rejected", 1]);
  expect(s.calls("ship")[0].prompt).toContain("REFUSED");
  isFine = true;
  expect((await s.resume()).status).toBe("succeeded");
});
