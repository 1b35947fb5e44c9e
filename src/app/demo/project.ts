// The demo's repository, and the edits that its scripted agent makes to it.

export const REQUEST = "Make slugify keep accented letters readable";

const TESTS = `import assert from "node:assert/strict";
import { test } from "node:test";
import { slugify } from "./slugify.js";

test("joins words with hyphens", () => {
  assert.equal(slugify("Hello, World!"), "hello-world");
});
`;

const ACCENT_TEST = `
test("drops accents and keeps their letters", () => {
  assert.equal(slugify("Crème Brûlée"), "creme-brulee");
});
`;

const LETTER_TEST = `
test("spells out letters that are not a base and an accent", () => {
  assert.equal(slugify("Straße in Tromsø"), "strasse-in-tromso");
});
`;

const OTHER_LETTERS_TEST = `
test("spells out the other such letters", () => {
  assert.equal(slugify("Encyclopædia of Łódź"), "encyclopaedia-of-lodz");
});
`;

function source(steps: string, preface = ""): string {
  return `${preface}export function slugify(title) {
  return title
    .toLowerCase()${steps}
    .replace(/[^a-z0-9]+/g, "-")
    .replace(/^-|-$/g, "");
}
`;
}

const DROP_ACCENTS = `
    .normalize("NFD")
    .replace(/\\p{Mark}/gu, "")`;

const SPELL_OUT = `
    .replace(/[ßøæł]/g, (letter) => SPELLINGS[letter])`;

export const PROJECT = {
  "package.json": `${JSON.stringify({ name: "slugs", type: "module", scripts: { test: "node --test" } }, null, 2)}\n`,
  "slugify.js": source(""),
  "slugify.test.js": TESTS,
};

export const FIRST_ATTEMPT = {
  "slugify.js": source(DROP_ACCENTS),
  "slugify.test.js": TESTS + ACCENT_TEST,
};

export const REWORK = {
  "slugify.js": source(
    DROP_ACCENTS + SPELL_OUT,
    `const SPELLINGS = { ß: "ss", ø: "o", æ: "ae", ł: "l" };\n\n`,
  ),
  "slugify.test.js": TESTS + ACCENT_TEST + LETTER_TEST,
};

export const GAPS_CLOSED = {
  "slugify.test.js": TESTS + ACCENT_TEST + LETTER_TEST + OTHER_LETTERS_TEST,
};

/** For gaps that the script did not foresee. */
export const GAPS_ANSWER = "I added no test: the demo's agent only follows a script.";

export const INTAKE = `# Intake: keep accented letters in slugs

**Type**: fix

## Why
slugify turns every accented letter into a hyphen, so "Crème Brûlée" becomes "cr-me-br-l-e".

## What Changes
### slugify maps each Latin letter to its plain spelling

## Assumptions
| # | Grade | Decision | Rationale | Scores |
|---|---|---|---|---|
| 1 | Certain | Slugs stay ASCII | They go into URLs | S:85 R:90 A:95 D:90 |
| 2 | Confident | Only Latin letters are mapped | The request speaks of accents | S:60 R:85 A:70 D:65 |
`;

export const PLAN = `# Plan: keep accented letters in slugs

## Requirements
#### R1: Latin letters survive
A slug MUST keep a plain spelling of each Latin letter.
- GIVEN "Crème Brûlée" WHEN it is slugified THEN the result is "creme-brulee"

## Tasks
- [ ] T001 Map accented letters in slugify.js <!-- R1 -->
- [ ] T002 Test that in slugify.test.js <!-- R1 -->

## Acceptance
- [ ] A-001 R1: no Latin letter turns into a hyphen
`;

/** A proof runs it dozens of times, and starting npm would take longer than the tests do. */
export const DEMO_CHECK = "node --test";
