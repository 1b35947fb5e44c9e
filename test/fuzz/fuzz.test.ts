import { afterAll, expect, test } from "vitest";
import { fabFields } from "../../src/app/config/fab-yaml.ts";
import { DroverError } from "../../src/kernel/errors.ts";
import { scratchDir } from "../support/scratch.ts";
import { seeded } from "../support/simulation.ts";
import { damaged, growsTooFast, stretchOf } from "./damage.ts";
import { FROM_AGENTS } from "./from-agents.ts";
import { FROM_PEOPLE } from "./from-people.ts";
import { FROM_TOOLS } from "./from-tools.ts";
import { SOURCE_CODE } from "./source-code.ts";

// Each reader gets damaged copies of its samples. It may refuse one, but may not crash or hang.
// `FUZZ_RUNS=1000 npm test -- fuzz` adds very long texts, and looks for work that outgrows the text.

const IS_LONG = Boolean(process.env.FUZZ_RUNS);
const RUNS = Number(process.env.FUZZ_RUNS ?? 20);
const SEED = Number(process.env.FUZZ_SEED ?? 1);

const READERS = { ...FROM_PEOPLE, ...FROM_AGENTS, ...FROM_TOOLS, ...SOURCE_CODE };

const dir = scratchDir(afterAll);

const readerOf = (name) => async (text) => {
  try {
    return await READERS[name][0](text, dir);
  } catch (error) {
    if (error instanceof DroverError) return error.message;
    const shown = JSON.stringify(text.replace(/(.{1,80}?)\1{20,}/gs, "«$1»").slice(0, 600));
    throw new Error(`${shown}: ${error.message.slice(0, 300)}`, { cause: error });
  }
};

test.for(Object.keys(READERS))("%s: a damaged copy is read or refused", async (name) => {
  const [read, samples] = [readerOf(name), READERS[name].slice(1)];
  // A sample that is refused as it stands would take the fuzzing nowhere.
  for (const sample of samples)
    expect(await read(sample), sample).toSatisfy(
      (it) => it && typeof it !== "string" && !it.problems?.length,
    );
  const random = seeded(SEED);
  for (let run = 0; run < RUNS; run++) await read(damaged(random.pick(samples), random, IS_LONG));
});

test.runIf(IS_LONG).for(Object.keys(READERS))(
  "%s: the work grows no faster than the text",
  async (name) => {
    const random = seeded(SEED);
    const found = [];
    for (let run = 0; run < RUNS / 5 && found.length < 3; run++) {
      const stretch = stretchOf(random.pick(READERS[name].slice(1)), random);
      if (await growsTooFast(readerOf(name), stretch))
        found.push(JSON.stringify([stretch[0].slice(-40), stretch[1], stretch[2].slice(0, 20)]));
    }
    expect(found.length, found.join(" and ")).toBe(0);
  },
);

// What longer runs have found.

test.for([
  ["lessons", "Keep a \u200B cafe\0\u0301"],
  ["commitlint's YAML", "rules: { header-max-length: [2, always, 0] }"],
  ["commitlint's YAML", "rules: &a { b: *a }"],
  ["configs", "agent: &a { profiles: *a }"],
  ["GitHub's events", '{"pull_request": {}}'],
])("%s: %j is read or refused", ([name, text]) => readerOf(name)(text));

test("YAML that is nested thousands deep is refused", async () => {
  const text = `a:\n${"  b: ".repeat(4000)}c\nd: e\n`;
  for (const refusal of [await readerOf("configs")(text), fabFields(text)])
    expect(refusal).toContain("nested too deeply");
});

/** These take a second each. */
const IN_CODE = [
  ["Python tests", 'def test_a():\n    """', "\n", 'b"""'],
  ["Go tests", "package a", "\nfunc TestB(t *testing.T)", " {}"],
  ["Rust", "fn b() { c()", "; ", "}"],
  ["Go", "package a\nfunc B(c int) int { return c + ", "\\", "?x"],
];

test.for([
  ["commitlint's JavaScript", "a", "\n", "b"],
  ["schemas", "entities: { Book: { title: string", " ", "x } }"],
  ["remote addresses", "ssh://a", "/", "b"],
  ["words for a pull request", "", " ", "a"],
  ...(IS_LONG ? IN_CODE : []),
])("%s: the work grows no faster than a long run of one piece", async ([name, ...stretch]) => {
  expect(await growsTooFast(readerOf(name), stretch)).toBe(false);
});
