import { clip, count, ticked } from "../../../kernel/text.ts";
import type { Finding } from "../../../steps/finding.ts";
import { type Code, readCode } from "../languages/all.ts";
import type { Node } from "../languages/node.ts";

// An old test still passes if the new code leads it round its assertions, as with an empty list to loop over.

const MAX_CODE_CHARS = 60;

const LOOP = /^for_(in_statement|statement|expression)$/;

const BRANCH = /^(if_(statement|expression)|(catch|except)_clause|switch_statement|match_\w+)$/;

const LEAVES = /^(return|continue|break)_(statement|expression)$/;

const CALLBACK = /^(arrow_function|function_expression|func_literal|closure_expression)$/;

const WRITTEN_OUT = /^(array|list|tuple|array_expression)$/;

/** A file of tests, with its statements that assert or lead to an assertion. */
export interface Avoidable {
  readonly path: string;
  readonly text: string;
  readonly code: Code;
  /** In the order of the text. */
  readonly sites: readonly Node[];
}

/** How often each site ran in one run of the tests. */
export type Tally = ReadonlyMap<Node, number>;

/** Null if every test that passes must have run all of its assertions. */
export async function avoidableIn(path: string, text: string): Promise<Avoidable | null> {
  const code = await readCode(path, text);
  if (!code || code.hasError) return null;
  const { syntax, probes, tests } = code.language;
  const asserts = (node: Node): boolean => [...node.walk()].some(syntax.assertions.isAssertion);
  const decides = (node: Node, test: Node): boolean => {
    if (LEAVES.test(node.type)) return BRANCH.test(node.closest(isBranchOrCallback)?.type ?? "");
    if (CALLBACK.test(node.type)) return node.parent?.parent !== test && asserts(node);
    if (!LOOP.test(node.type)) return BRANCH.test(node.type) && asserts(node);
    return (
      !WRITTEN_OUT.test((node.child("right") ?? node.child("value"))?.type ?? "") && asserts(node)
    );
  };
  const sites = tests(code.root)
    .map(({ node }) => ({ test: node, inside: [...node.walk()].slice(1) }))
    .filter(({ test, inside }) => inside.some((it) => decides(it, test)))
    .flatMap(({ inside }) => inside.filter((it) => probes.canProbe(it) && asserts(it)));
  return sites.length > 0 ? { path, text, code, sites } : null;
}

const isBranchOrCallback = ({ type }: Node): boolean => BRANCH.test(type) || CALLBACK.test(type);

/** The first site of each file that ran less in every run on the new code than in any on the base's. */
export function fewerRuns(
  files: readonly Avoidable[],
  before: readonly Tally[],
  after: readonly Tally[],
): Finding[] {
  return files.flatMap(({ path, sites }) => {
    for (const site of sites) {
      const was = Math.min(...before.map((it) => it.get(site) ?? 0));
      const now = Math.max(...after.map((it) => it.get(site) ?? 0));
      // How often a callback is called may be a matter of timing, as when it is polled.
      const repeater = site.closest(({ type }) => LOOP.test(type) || CALLBACK.test(type));
      if (now >= was || (now > 0 && !LOOP.test(repeater?.type ?? ""))) continue;
      const shown = ticked(clip(site.text.split("\n")[0] ?? "", MAX_CODE_CHARS));
      const message = `This test passes, but checks less than it did: ${shown} runs ${count(was, "time")} on the base's code, and ${now > 0 ? count(now, "time") : "never"} on the new code.`;
      return { code: "test_weakened", message, file: path, line: site.line };
    }
    return [];
  });
}
