import type { Node } from "./node.ts";

/** How one language's tests assert. */
export interface Assertions {
  /** It can fail a test by itself, or hands the test to something that can. */
  isAssertion(node: Node): boolean;
  /** It is written as an assertion, and holds whatever the code does. */
  isAlwaysTrue(node: Node): boolean;
  /** What a file defines or imports, by name. `true` is something from elsewhere that may assert. */
  helpers(root: Node): [name: string, helper: Node | true][];
}

/** The name of something that may assert. */
export const ASSERTING_NAME = /assert|expect|should|must|verif|check|ensure|fail|snapshot/i;

/** The name of a module whose functions may assert. */
export const HELPER_MODULE =
  /test|spec\b|assert|expect|chai|should|helper|support|util|fixture|common|shared|harness/i;

/** Gives what tells whether a part of one file may assert, by itself or through a helper. */
export function assertingIn(root: Node, rules: Assertions): (node: Node) => boolean {
  const helpers = new Map<string, (Node | true)[]>();
  for (const [name, it] of rules.helpers(root))
    helpers.set(name, [...(helpers.get(name) ?? []), it]);
  // Many tests reach the same helpers, so those that assert nothing are followed only once.
  const silent = new Set<string>();
  return (start) => {
    const due = new Set([start]);
    const names = new Set<string>();
    for (const part of due)
      for (const node of part.walk(rules.isAlwaysTrue)) {
        if (rules.isAssertion(node)) return true;
        const name = node.type.endsWith("identifier") && node.text;
        if (!name || silent.has(name) || names.has(name)) continue;
        names.add(name);
        for (const helper of helpers.get(name) ?? []) {
          if (helper === true) return true;
          due.add(helper);
        }
      }
    for (const name of names) silent.add(name);
    return false;
  };
}

const TRUTHY = /^(true|True|[1-9]\d*|"[^"]+"|'[^']+')$/;

const OF_TRUTH =
  /^(assert_?|ok|truthy|(assert|is|toBe)?True|toBeTruthy|toBeDefined|assertIsNotNone)$/i;

const OF_EQUALITY = /^(to|assert_?)?(deep)?(strict)?(equals?|eq|be|is|same)$/i;

/** Whether an assertion of this name holds for these operands, whatever the code does. */
export function holdsAlways(name: string, [first = "", second]: readonly string[]): boolean {
  if (OF_TRUTH.test(name)) return TRUTHY.test(first);
  return OF_EQUALITY.test(name) && first === second && !first.includes("(");
}
