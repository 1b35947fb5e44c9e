import { writeFile } from "node:fs/promises";

// The demo's loop, and the script of its agents. Like a model, they go by their prompts alone.

export const DEMO_LOOP = {
  goal: "Make slugs readable in every Latin alphabet, and keep them short",
  rows: {
    accents: "node --test accents.test.js",
    short: "node --test short.test.js",
  },
  milestones: { readable: ["accents"], short: ["short"] },
  nodes: { executor: { activation: { every: "0s" } } },
  limits: { converge_rounds: 2 },
};

const source = (steps: readonly string[], preface = ""): string =>
  `${preface}export function slugify(title) {\n  return title\n${[".toLowerCase()", ...steps].map((step) => `    ${step}`).join("\n")};\n}\n`;

const HYPHENS = ['.replace(/[^a-z0-9]+/g, "-")', '.replace(/^-|-$/g, "")'];
const ONLY_E = '.replace(/[èé]/g, "e")';
const MARKS = ['.normalize("NFD")', '.replace(/\\p{Mark}/gu, "")'];
const CUT = '.replace(/^(?=.{21})(.{1,20})-.*/, "$1")';

const testOf = (title: string, slug: string): string =>
  `import assert from "node:assert/strict";\nimport { test } from "node:test";\nimport { slugify } from "./slugify.js";\n\ntest("${slug}", () => {\n  assert.equal(slugify("${title}"), "${slug}");\n});\n`;

const slice = (item: string, test: string): object => ({
  item,
  paths: ["slugify.js", test],
  verify: `node --test ${test}`,
});

interface Move {
  /** What the prompt holds when this move is due. The first that fits is made. */
  readonly when: RegExp;
  readonly files?: Readonly<Record<string, string>>;
  result(match: RegExpExecArray): object;
}

const executor = (when: RegExp, ledger: object, files?: Move["files"]): Move => ({
  when,
  ...(files && { files }),
  result: () => ({ ledger }),
});

const MOVES: Readonly<Record<string, readonly Move[]>> = {
  executor: [
    executor(/<findings>/, {
      summary: "Decided to cut at a hyphen, as the scout advises.",
      decision: "Cut at the last hyphen within 20 characters.",
    }),
    executor(
      /<assignment>.*convergence/s,
      { summary: "Removed the special case for è and é." },
      { "slugify.js": source([...MARKS, ...HYPHENS]) },
    ),
    executor(
      /<assignment>.*for D-/s,
      { summary: "Dropped every accent, with a test." },
      {
        "slugify.js": source([ONLY_E, ...MARKS, ...HYPHENS]),
        "marks.test.js": testOf("Señor Ångström", "senor-angstrom"),
      },
    ),
    executor(
      /<assignment>.*Item: Cut/s,
      { summary: "Cut long slugs at a hyphen.", next: null },
      {
        "slugify.js": source([...MARKS, ...HYPHENS, CUT]),
        "short.test.js": testOf("A rather long title for a post", "a-rather-long-title"),
      },
    ),
    executor(
      /<assignment>.*Item: Keep/s,
      { summary: "Mapped è and é.", next: slice("Cut long slugs", "short.test.js") },
      {
        "slugify.js": source([ONLY_E, ...HYPHENS]),
        "accents.test.js": testOf("Crème", "creme"),
      },
    ),
    executor(/<assignment>/, {
      summary: "Accents come first.",
      next: slice("Keep accented letters", "accents.test.js"),
    }),
  ],
  supervisor: [
    {
      when: /^(?!.*normalize).*\[èé\]/s,
      result: () => ({
        directives: {
          summary: "Round 1 handles only the letters that its test uses.",
          issue: [
            {
              kind: "redo",
              action: "Drop every accent",
              reason: "ñ and å are still lost",
              paths: ["slugify.js", "marks.test.js"],
              verify: "node --test marks.test.js",
            },
          ],
        },
      }),
    },
    {
      when: /"boundary": "((readable|short)@[^"]+)"/,
      result: ([, boundary, milestone]) => ({
        directives: {
          summary: "The milestone holds.",
          issue: [
            { kind: "accept", boundary, reason: "The code is general, and tested" },
            ...(milestone === "readable"
              ? [
                  {
                    kind: "brief",
                    question: "Where should a long slug be cut?",
                    constraints: "No dependency",
                    cap: "5m",
                  },
                ]
              : []),
          ],
        },
      }),
    },
    { when: /<ledger>/, result: () => ({ directives: { summary: "The rounds are sound." } }) },
  ],
  scout: [
    {
      when: /<brief>/,
      result: () => ({
        findings: {
          status: "complete",
          answer: "Cut at the last hyphen that fits, so that no word is split.",
        },
      }),
    },
  ],
};

export function loopSteps(prompt: string): Record<string, () => Promise<string>> {
  async function play(moves: readonly Move[]): Promise<string> {
    for (const { when, files = {}, result } of moves) {
      const match = when.exec(prompt);
      if (!match) continue;
      for (const [name, text] of Object.entries(files)) await writeFile(name, text);
      return JSON.stringify(result(match));
    }
    return "The script has no move for this prompt.";
  }
  return Object.fromEntries(
    Object.entries(MOVES).map(([node, moves]) => [node, () => play(moves)]),
  );
}
