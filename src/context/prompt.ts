import type { Digest } from "./memory.ts";
import type { Recipe } from "./recipe.ts";

/** The SHA-256 of stored text. The text is durable before any event names it. */
export type BlobHash = string;

/** A prompt, or part of one, that stays small because it only refers to what is large. */
export type Text =
  | string
  | readonly Text[]
  | { readonly blob: BlobHash }
  | { readonly diff: { readonly from: string; readonly to: string } }
  | { readonly template: string; readonly values?: Readonly<Record<string, Text>> };

/** What comes before a step's own prompt: the goal on first entry, and a delta on return. */
export function preamble(recipe: Recipe, goal: Text, steps: readonly Digest[]): Text[] {
  const { stepsAfter } = recipe;
  const told = stepsAfter === null ? [] : steps.filter(({ serial }) => serial > stepsAfter);
  const list = told
    .map(
      ({ name, visit, outcome, summary }) => `- ${name} (visit ${visit}): ${outcome}. ${summary}`,
    )
    .join("\n");
  const template = recipe.goal ? "steps-so-far" : "steps-since";
  return [
    ...(recipe.goal ? [goal] : []),
    ...(told.length > 0 ? [{ template, values: { steps: list } }] : []),
  ];
}
