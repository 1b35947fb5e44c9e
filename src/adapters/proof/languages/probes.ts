import type { Node } from "./node.ts";
import type { Splice } from "./splice.ts";

/** A statement, with the number that it leaves behind when it runs. */
export interface Probe {
  readonly id: number;
  readonly node: Node;
}

/** Where probes write. With `counts` they add a line each time, and not only the first. */
export interface Recording {
  readonly folder: string;
  readonly counts?: boolean;
}

/**
 * How a language's code is made to tell that it ran, with no coverage tool. A probe makes a file in
 * `folder` that is named for its id. Each line of that is the test file or the package that ran it,
 * or is empty where that is not known.
 */
export interface ProbeRules {
  canProbe(node: Node): boolean;
  /** `probes` are in the order of the text. */
  splices(root: Node, probes: readonly Probe[], to: Recording): Splice[];
  /** A file that has to lie beside a probed one. */
  beside?(root: Node, to: Recording): { readonly name: string; readonly text: string };
}
