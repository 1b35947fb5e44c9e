import type { Node } from "./node.ts";

/** Text that takes the place of a range of a file. An empty range inserts. */
export interface Splice {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

export const insert = (at: number, text: string): Splice => ({ start: at, end: at, text });

export const replace = ({ start, end }: Node, text: string): Splice => ({ start, end, text });

export const around = (node: Node, before: string, after: string): Splice[] => [
  insert(node.start, before),
  insert(node.end, after),
];

/** The ranges must not overlap. Insertions at one place keep their order. */
export function spliced(text: string, splices: readonly Splice[]): string {
  let at = 0;
  const pieces = splices
    .toSorted((a, b) => a.start - b.start)
    .map((it) => {
      const piece = text.slice(at, it.start) + it.text;
      at = it.end;
      return piece;
    });
  return pieces.join("") + text.slice(at);
}
