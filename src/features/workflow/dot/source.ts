import type { Position } from "./diagnostics.ts";

// A graph as it was written. Every value is still text, and knows where it stands.

export interface Attribute {
  readonly value: string;
  /** As it stands in its file from `at`, with its quotes and escapes. */
  readonly raw: string;
  readonly at: Position;
}

export type Attributes = Map<string, Attribute>;

export interface SourceNode {
  readonly id: string;
  at: Position;
  readonly attributes: Attributes;
  readonly classes: string[];
  /** False if only edges name it. */
  declared: boolean;
}

export interface SourceEdge {
  readonly from: string;
  readonly to: string;
  readonly at: Position;
  readonly attributes: Attributes;
}

export interface SourceGraph {
  readonly name: string;
  readonly at: Position;
  readonly attributes: Attributes;
  readonly nodes: Map<string, SourceNode>;
  edges: SourceEdge[];
}

/** Where some words stand within a value. Where the value starts, if they are not in it. */
export function within({ raw, at }: Attribute, words: string): Position {
  const lines = raw.slice(0, Math.max(0, raw.indexOf(words))).split("\n");
  const column = (lines.length > 1 ? 1 : at.column) + (lines.at(-1)?.length ?? 0);
  return { file: at.file, line: at.line + lines.length - 1, column };
}

export function className(label: string): string {
  return label
    .toLowerCase()
    .replaceAll(" ", "-")
    .replace(/[^a-z0-9-]/g, "");
}
