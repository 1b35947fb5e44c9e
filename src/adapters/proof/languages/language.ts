import type { FaultRules } from "./faults.ts";
import type { Node } from "./node.ts";
import type { ProbeRules } from "./probes.ts";
import type { Splice } from "./splice.ts";

/** One test, as its file declares it. */
export interface TestCase {
  /** As its runner would name it, without its suites. */
  readonly title: string;
  /** The call in JavaScript, and the function in the other languages, without its decorators. */
  readonly node: Node;
  /** False only if it surely asserts nothing. An assertion that always holds is none. */
  readonly asserts: boolean;
}

/** One name that a file takes from another module. */
export interface Import {
  /** What the file calls it. Empty if the module is only loaded, and `*` for all that it has. */
  readonly name: string;
  readonly module: string;
  /** What the module calls it. Empty for the module itself. */
  readonly member: string;
  /** The statement. */
  readonly node: Node;
}

/** All that the proof knows of one language's syntax. */
export interface Language {
  /** The grammar that reads a file, or null if the file is in another language. */
  grammarOf(path: string): string | null;
  readonly faults: FaultRules;
  readonly probes: ProbeRules;
  /** Keeps a test from running, and leaves its file sound. Null where that cannot be done. */
  skip(test: Node): Splice | null;
  /** The outermost tests of a file, in the order of its text. */
  tests(root: Node): TestCase[];
}
