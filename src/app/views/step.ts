import { readFile } from "node:fs/promises";
import { InputError } from "../../kernel/errors.ts";
import { some } from "../../kernel/text.ts";
import type { RunView } from "./run.ts";
import type { StepView } from "./steps.ts";

/** `name` for its latest visit, `name@2` for its second, or `@3` for the run's third step. */
export function pickStep<Step extends { name: string; visit: number }>(
  run: string,
  steps: readonly Step[],
  wanted: string,
): Step {
  const [, name = wanted, number] = /^(.*)@(\d+)$/.exec(wanted) ?? [];
  const step =
    name === ""
      ? steps[Number(number) - 1]
      : steps.findLast((it) => it.name === name && it.visit === Number(number ?? it.visit));
  if (step) return step;
  const names = some([...new Set(steps.map((it) => it.name))], 12);
  throw new InputError(
    "unknown_step",
    `Run ${run} has no step ${wanted}. Its steps are ${names || "none"}.`,
  );
}

/** One step, with the exact text of each turn's prompt. */
export async function viewStep(
  run: RunView,
  wanted: string,
): Promise<StepView & { prompts: string[] }> {
  const step = pickStep(run.id, run.steps, wanted);
  const prompts = await Promise.all(
    (step.turns ?? []).map(({ prompt }) => readFile(prompt, "utf8")),
  );
  return { ...step, prompts };
}
