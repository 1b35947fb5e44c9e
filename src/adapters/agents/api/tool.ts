import type { FlexibleSchema } from "ai";

export const MAX_RESULT_CHARS = 40_000;

export interface Tool<Input = unknown> {
  readonly description: string;
  readonly inputSchema: FlexibleSchema<Input>;
  /** The call in a few words, for the log. */
  label(input: Input): string;
  run(input: Input): Promise<string>;
}

export type Tools = Readonly<Record<string, Tool>>;

/** A call that the agent's permissions refuse. */
export class Denied extends Error {}

/** Lets a tool's schema type its methods. */
export function defineTool<Input>(tool: Tool<Input>): Tool {
  return tool;
}

/** Keeps both ends of a text, which say the most. */
export function shorten(text: string, most: number): string {
  if (text.length <= most) return text;
  const half = Math.floor(most / 2);
  const gap = `\n[${text.length - 2 * half} characters left out]\n`;
  // An API refuses half of a surrogate pair, and encoding replaces it.
  return Buffer.from(text.slice(0, half) + gap + text.slice(-half)).toString();
}
