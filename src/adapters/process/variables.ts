import { shellWord } from "../../kernel/text.ts";
import type { Variables } from "../../steps/tool-settings.ts";

const REFERENCE = /\{\{\s*(?:env|secrets)\.([A-Za-z_]\w*)\s*\}\}/g;

/** The variables that some values refer to. */
export function referencesIn(variables: Variables = {}): string[] {
  const found = Object.values(variables).flatMap((value) => [...value.matchAll(REFERENCE)]);
  return [...new Set(found.flatMap(([, name]) => name ?? []))];
}

export function rewritten(
  variables: Variables | undefined,
  replace: (name: string) => string,
): Record<string, string> {
  const entries = Object.entries(variables ?? {}).map(([key, value]) => [
    key,
    value.replace(REFERENCE, (_all, name: string) => replace(name)),
  ]);
  return Object.fromEntries(entries);
}

export function filled(
  variables: Variables | undefined,
  env: NodeJS.ProcessEnv,
): Record<string, string> {
  return rewritten(variables, (name) => env[name] ?? "");
}

/** Shell commands that set them, and leave the filling in to that shell. */
export function exported(variables: Variables = {}): string[] {
  return Object.entries(variables).map(([name, value]) => {
    // Splitting on a pattern with a group puts the names at the odd places.
    const parts = `${name}=${value}`.split(REFERENCE);
    const word = parts.map((part, index) => (index % 2 ? `"\${${part}}"` : shellWord(part)));
    return `export ${word.join("")};`;
  });
}
