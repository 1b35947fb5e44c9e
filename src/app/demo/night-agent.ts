import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { MISHAP_FILE, NIGHT } from "./night.ts";
import { GAPS_ANSWER } from "./project.ts";

/** One turn of the queue demo's scripted agent. Gives its reply. */
export async function nightTurn(step: string, prompt: string, dir: string): Promise<string> {
  const at = (name: string): string => join(dir, name);
  const known = existsSync(at("intake.md")) ? readFileSync(at("intake.md"), "utf8") : prompt;
  const change = NIGHT.find(({ request }) => known.includes(request));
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
  else if (step === "review") {
    writeFileSync(
      at("result.json"),
      JSON.stringify({ verdict: "pass", findings: { must_fix: [] } }),
    );
  } else {
    if (change.mishap && !existsSync(at(MISHAP_FILE))) {
      writeFileSync(at(MISHAP_FILE), "");
      if (change.mishap === "limit") return "You've hit your usage limit. Try again in 3 seconds.";
      await sleep(60_000);
    }
    for (const [name, text] of Object.entries(change.files)) writeFileSync(name, text);
    plan("x");
  }
  return "Done.";
}
