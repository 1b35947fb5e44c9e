import { count } from "../../kernel/text.ts";
import type { Digest } from "./memory.ts";
import type { ContextPlan, Detail } from "./plan.ts";
import type { Text } from "./prompt.ts";

interface Level {
  /** In characters, at about four to a token. The goal is extra, and is never cut. */
  readonly budget: number;
  readonly steps: number;
  readonly outputLines: number;
  readonly replies: boolean;
  readonly values: boolean;
}

const ALL = Number.POSITIVE_INFINITY;

const LEVELS: Readonly<Record<Detail, Level>> = {
  truncate: { budget: 0, steps: 0, outputLines: 0, replies: false, values: false },
  compact: { budget: 12_000, steps: ALL, outputLines: 25, replies: false, values: true },
  "summary:low": { budget: 2400, steps: 2, outputLines: 0, replies: false, values: false },
  "summary:medium": { budget: 6000, steps: 5, outputLines: 25, replies: false, values: true },
  "summary:high": { budget: 12_000, steps: ALL, outputLines: 50, replies: true, values: true },
};

/** Room for the heading, and for saying what was left out. */
const MARGIN = 150;

interface Background {
  readonly goal: Text;
  readonly steps: readonly Digest[];
  readonly values?: readonly string[];
}

/** What comes before a step's own prompt: the goal on first entry, and a delta on return. */
export function preamble(recipe: ContextPlan, { goal, steps, values = [] }: Background): Text[] {
  const { stepsAfter, detail } = recipe;
  const told = stepsAfter === null ? [] : steps.filter(({ serial }) => serial > stepsAfter);
  const account = detail
    ? inDetail(told, recipe.goal ? values : null, LEVELS[detail])
    : told.map((step) => `${headline(step)} ${step.summary}`).join("\n");
  const template = recipe.goal ? "steps-so-far" : "steps-since";
  return [
    ...(recipe.goal ? [goal] : []),
    ...(account ? [{ template, values: { steps: account } }] : []),
  ];
}

function headline({ name, visit, outcome }: Digest): string {
  return `- ${name} (visit ${visit}): ${outcome}.`;
}

/** The newest steps get the room first. A delta has no list of values, and gives each step's own. */
function inDetail(
  steps: readonly Digest[],
  values: readonly string[] | null,
  level: Level,
): string {
  const listed = level.values && values ? fitting(values, level.budget / 3) : [];
  const context = listed.length > 0 ? ["", "Context values:", ...listed] : [];
  const room = level.budget - MARGIN - context.join("\n").length;
  const newestFirst = steps.toReversed().slice(0, level.steps);
  const described = newestFirst.map((step) =>
    describe(step, level, values === null).slice(0, room - 1),
  );
  const kept = fitting(described, room).reverse();
  const left = steps.length - kept.length;
  const omitted = left > 0 && level.steps > 0 ? [`(${count(left, "earlier step")} left out.)`] : [];
  return [...omitted, ...kept, ...context].join("\n").trim();
}

function fitting(parts: readonly string[], room: number): string[] {
  let used = 0;
  return parts.filter((part) => {
    used += part.length + 1;
    return used <= room;
  });
}

function describe(step: Digest, level: Level, withUpdates: boolean): string {
  const block = (name: string, text: string | undefined | false): string[] =>
    text ? [`  ${name}:`, text.replace(/^/gm, "    ")] : [];
  const output =
    level.outputLines > 0 && step.output?.split("\n").slice(-level.outputLines).join("\n");
  return [
    `${headline(step)} ${step.summary}`.trim(),
    ...block("Script", step.script),
    ...block("Context updates", withUpdates && step.updates),
    ...block("Branches", step.results),
    ...block("Output", output),
    ...block("Reply", level.replies && step.reply),
  ].join("\n");
}
