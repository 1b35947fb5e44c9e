import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { loopSteps } from "../../features/loop/demo.ts";
import { GENERATION } from "./generate.ts";
import { FIRST_ATTEMPT, GAPS_ANSWER, GAPS_CLOSED, INTAKE, PLAN, REWORK } from "./project.ts";
import { queueTurn } from "./queue-agent.ts";

// The demo's scripted agent. It is an ordinary `command` agent, and no model is behind it.

const { DROVER_STEP: step = "", DROVER_DIR: dir = "." } = process.env;
const prompt = readFileSync(0, "utf8");

function writeAll(files: Readonly<Record<string, string>>): void {
  for (const [name, text] of Object.entries(files)) writeFileSync(name, text);
}

function closeGaps(): string {
  if (readFileSync("slugify.js", "utf8") !== REWORK["slugify.js"]) return GAPS_ANSWER;
  writeAll(GAPS_CLOSED);
  return "Added a test for æ and ł.";
}

const STEPS: Readonly<Record<string, () => Promise<string>>> = {
  ...GENERATION,
  ...loopSteps(prompt),

  async intake() {
    writeFileSync(join(dir, "intake.md"), INTAKE);
    return "Wrote the intake.";
  },

  async plan() {
    writeFileSync(join(dir, "plan.md"), PLAN);
    return "Wrote the plan.";
  },

  async apply() {
    if (prompt.includes("<gaps>")) return closeGaps();
    const reworking = prompt.includes("<findings>");
    writeAll(reworking ? REWORK : FIRST_ATTEMPT);
    writeFileSync(join(dir, "plan.md"), PLAN.replaceAll("[ ] T", "[x] T"));
    return reworking ? "Spelt out ß, ø, æ and ł, with a test." : "Dropped accents, with a test.";
  },

  async implement() {
    const told = prompt.includes("probe (visit 1): failed");
    writeAll(told ? REWORK : FIRST_ATTEMPT);
    return told
      ? "The probe showed that ß was lost. Spelt it out."
      : "Dropped accents, with a test.";
  },

  async document() {
    writeFileSync(
      "README.md",
      "# slugs\n\n`slugify` spells a title in lower-case ASCII, joined by hyphens.\n",
    );
    return "Wrote README.md.";
  },

  async review() {
    const { slugify } = (await import(pathToFileURL(resolve("slugify.js")).href)) as {
      slugify(title: string): string;
    };
    const slug = slugify("Straße");
    const must_fix = slug === "strasse" ? [] : [`slugify.js: "Straße" becomes "${slug}"`];
    const verdict = must_fix.length === 0 ? "pass" : "fail";
    const findings = { must_fix, should_fix: [], nice_to_have: [] };
    writeFileSync(join(dir, "result.json"), JSON.stringify({ verdict, findings }));
    return `Verdict: ${verdict}.`;
  },
};

// On a terminal the demo passes a pause, so that each step can be seen.
await sleep(Number(process.argv[2] ?? 0));
const reply = process.argv[3] === "night" ? queueTurn(step, prompt, dir) : STEPS[step]?.();
console.log((await reply) ?? "Nothing to do.");
