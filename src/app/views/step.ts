import { readFile } from "node:fs/promises";
import { InputError } from "../../kernel/errors.ts";
import { some } from "../../kernel/text.ts";
import type { RunView } from "../run-view.ts";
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

/** Gives a run with all its steps. */
type ViewRun = (id: string) => Promise<RunView>;

async function stepsUnder({ children }: RunView, view: ViewRun): Promise<StepView[]> {
  const runs = await Promise.all(children.map(view));
  const steps = await Promise.all(
    runs.map(async (run) => [...run.steps, ...(await stepsUnder(run, view))]),
  );
  return steps.flat().sort((a, b) => a.startedAt.localeCompare(b.startedAt));
}

/** One step, with the exact text of each turn's prompt. The run's own come before its children's. */
export async function viewStep(
  run: RunView,
  wanted: string,
  viewChild: ViewRun,
): Promise<StepView & { prompts: string[] }> {
  const inner = wanted.startsWith("@") ? [] : await stepsUnder(run, viewChild);
  const step = pickStep(run.id, [...inner, ...run.steps], wanted);
  const prompts = await Promise.all(
    (step.turns ?? []).map(({ prompt }) => readFile(prompt, "utf8")),
  );
  return { ...step, prompts };
}
