import { count } from "../../kernel/text.ts";
import type { Spend } from "../../steps/usage.ts";
import { type Style, safe } from "./style.ts";
import { cost, joined, label, tokens } from "./words.ts";

export const field = (style: Style, name: string, text: string): string[] =>
  style.hanging(`  ${style.dim(label(name))}`, text);

/** Several texts under one name. */
export const fields = (style: Style, name: string, texts: readonly string[]): string[] =>
  texts.flatMap((text, index) => field(style, index === 0 ? name : "", text));

/** A command is never wrapped, so that it can be copied whole. */
export const command = (style: Style, name: string, text: string): string =>
  `  ${style.dim(label(name))}${style.cyan(safe(text))}`;

export function heading(style: Style, { id, title }: { id: string; title: string }): string[] {
  return style.hanging(`${style.bold(id)}  `, title);
}

export function spent(usage: Spend): string {
  return joined([usage.turns > 0 && count(usage.turns, "agent turn"), tokens(usage), cost(usage)]);
}
