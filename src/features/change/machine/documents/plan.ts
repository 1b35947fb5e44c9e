import { checkboxes, plainText, section } from "../../../../kernel/markdown.ts";
import { clip } from "../../../../kernel/text.ts";

export interface PlanFacts {
  readonly tasks: number;
  readonly tasksDone: number;
  readonly acceptance: number;
  readonly acceptanceDone: number;
}

export interface Plan {
  readonly facts: PlanFacts;
  readonly openTasks: readonly string[];
  /** The wording of the requirements, and of the tasks and acceptance items, without ticks. */
  readonly requirements: string;
  readonly items: string;
}

/** What a rework did to the plan. */
export type ReworkAction = "fix-code" | "revise-plan" | "revise-requirements";

/** Returns what is wrong, if the text is no plan. */
export function readPlan(source: string): Plan | string {
  const text = plainText(source);
  const lines = section(text, "Tasks");
  if (!lines) return "it has no `## Tasks` section";
  const tasks = checkboxes(lines);
  if (tasks.length === 0) return "its `## Tasks` section has no line like `- [ ] T001 …`";
  const acceptance = checkboxes(section(text, "Acceptance") ?? []);
  const wording = (parts: readonly string[]): string =>
    parts
      .join(" ")
      .replace(/<!--.*?-->/g, "")
      .replace(/\s+/g, " ")
      .trim();
  return {
    facts: {
      tasks: tasks.length,
      tasksDone: tasks.filter(({ ticked }) => ticked).length,
      acceptance: acceptance.length,
      acceptanceDone: acceptance.filter(({ ticked }) => ticked).length,
    },
    openTasks: tasks.filter(({ ticked }) => !ticked).map((task) => clip(task.text, 60)),
    requirements: wording(section(text, "Requirements") ?? []),
    items: wording([...tasks, ...acceptance].map((item) => item.text)),
  };
}

/** Read from the plan itself, and not from what the agent says it did. */
export function reworkAction(before: Plan, after: Plan): ReworkAction {
  if (before.requirements !== after.requirements) return "revise-requirements";
  return before.items === after.items ? "fix-code" : "revise-plan";
}

/** For work that was not done from a plan. */
export const planOfDoneWork = (branch: string): string => `# Plan: ${branch}

This work was written outside the pipeline, and it has no requirements. Judge the diff itself.

## Tasks

- [x] T001 The work on ${branch}
`;
