import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { PLANNED } from "./night.ts";
import { GAPS_ANSWER } from "./project.ts";
import { MISHAP_FILE, QUEUED } from "./queue.ts";

/** One turn of the scripted agent of the queue's and the night's demos. Gives its reply. */
export async function queueTurn(step: string, prompt: string, dir: string): Promise<string> {
  const at = (name: string): string => join(dir, name);
  if (step === "breakdown") {
    const changes = PLANNED.map(({ key, request, after, repo }) => ({ key, request, after, repo }));
    writeFileSync(at("breakdown.json"), JSON.stringify({ changes }));
    return "The rest build on the tax.";
  }
  if (step === "review") {
    const passed = { verdict: "pass", findings: { must_fix: [] } };
    writeFileSync(at("result.json"), JSON.stringify(passed));
    return "Done.";
  }
  const known = existsSync(at("intake.md"))
    ? readFileSync(at("intake.md"), "utf8")
    : prompt.split("</request>")[0];
  const change = [...QUEUED, ...PLANNED].find(({ request }) => known?.includes(request));
  if (!change) return "Nothing to do.";
  if (prompt.includes("<gaps>")) return GAPS_ANSWER;
  const plan = (box: string): void =>
    writeFileSync(at("plan.md"), `## Tasks\n- [${box}] T001 ${change.request}, with a test\n`);

  if (step === "intake") {
    const assumption = `| 1 | Confident | ${change.assumes} | It is the usual choice | S:60 R:90 A:70 D:70 |`;
    writeFileSync(
      at("intake.md"),
      `# Intake: ${change.request}\n\n## Assumptions\n${assumption}\n`,
    );
  } else if (step === "plan") plan(" ");
  else if (change.resolved && prompt.includes("resolving conflicts")) {
    for (const [name, text] of Object.entries(change.resolved)) writeFileSync(name, text);
    return "It conflicted with a new default for prices on main. I kept that, and added the taxed total beside it.";
  } else {
    if (change.asks && !existsSync(at("asked"))) {
      writeFileSync(at("asked"), "");
      return `Blocked: ${change.asks}`;
    }
    if (change.mishap && !existsSync(at(MISHAP_FILE))) {
      writeFileSync(at(MISHAP_FILE), "");
      if (change.mishap === "limit") return "You've hit your usage limit. Try again in 3 seconds.";
      // The demo ends this wait: it takes the file away, or it kills the process.
      while (existsSync(at(MISHAP_FILE))) await sleep(50);
    }
    for (const [name, text] of Object.entries(change.files)) writeFileSync(name, text);
    plan("x");
  }
  return "Done.";
}
