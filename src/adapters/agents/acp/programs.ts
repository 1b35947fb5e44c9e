import { basename } from "node:path";
import { gemini } from "./gemini.ts";
import { opencode } from "./opencode.ts";
import type { Quirks } from "./quirks.ts";

/** A program is known by any word of its command, so that `npx opencode-ai acp` counts. */
export function quirksOf(command: readonly string[]): Quirks {
  const has = (name: RegExp): boolean => command.some((word) => name.test(basename(word)));
  if (has(/^opencode(-ai)?(@|$)/)) return opencode;
  return has(/^gemini(-cli)?(@|$)/) ? gemini : {};
}
