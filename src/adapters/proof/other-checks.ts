import type { EffectContext } from "../../kernel/effect.ts";
import type { Check } from "../../steps/proof.ts";
import type { Subject } from "./subject.ts";
import type { Outcome } from "./trial.ts";

/** A check's linters and builds, each as a check of its own. */
export function othersOf({ others = [], ...check }: Check): Check[] {
  return others.map((command) => ({ ...check, command }));
}

/** One that fails on the base too says nothing of the change, and is left out. */
export async function runOthers(
  { trials, commit, base }: Subject,
  checks: readonly Check[],
  context: EffectContext,
): Promise<{ ran: Check[]; failure?: Outcome }> {
  const ran: Check[] = [];
  for (const check of checks.flatMap(othersOf)) {
    const outcome = await trials.run(commit, check, "Running the project's other checks");
    if (!outcome.ok && !(await trials.onBase(base, check)).ok) {
      const message = `\`${outcome.command}\` fails on the base too, so it was left out of the proof.`;
      await context.note({ code: "check_left_out", message });
      continue;
    }
    ran.push(check);
    if (!outcome.ok) return { ran, failure: outcome };
  }
  return { ran };
}
