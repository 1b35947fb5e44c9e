import type { Node } from "../node.ts";
import type { ProbeRules, Recording } from "../probes.ts";
import { around, insert } from "../splice.ts";

const LISTS = /^(program|statement_block|switch_case|switch_default)$/;

const isListed = ({ type, parent }: Node): boolean =>
  LISTS.test(parent?.type ?? "") && /_(statement|declaration)$/.test(type);

/** The body of a branch or a loop that has no braces. */
const isAlone = ({ type, field, parent }: Node): boolean =>
  type.endsWith("_statement") &&
  parent?.type !== "labeled_statement" &&
  (field === "consequence" || field === "body" || parent?.type === "else_clause");

const isResult = ({ type, field, parent }: Node): boolean =>
  parent?.type === "arrow_function" && field === "body" && type !== "statement_block";

/** It must work as a module and as a script, inside any runner. `droverFs` is for an older Node. */
const helper = ({ folder, counts = false }: Recording): string => `
function __droverRan(id) {
  try {
    var self = __droverRan, all = globalThis, process = all.process;
    var jest = !self.who && all.expect && all.expect.getState && all.expect.getState().testPath;
    self.who = (all.__vitest_worker__ || {}).filepath || jest || self.who || process.argv[1] || "";
    if (${!counts} && self["#" + id] === self.who) return;
    self["#" + id] = self.who;
    var fs = process.droverFs || process.getBuiltinModule("fs");
    fs.appendFileSync(${JSON.stringify(`${folder}/`)} + id, self.who + "\\n");
  } catch (error) {}
}
`;

export const probes: ProbeRules = {
  canProbe: (node) => isListed(node) || isAlone(node) || isResult(node),

  splices(root, probes, to) {
    const pairs = probes.map(({ id, node }) => {
      const call = `__droverRan(${id})`;
      if (isListed(node)) return [insert(node.start, `${call};`)];
      return isAlone(node) ? around(node, `{${call};`, "}") : around(node, `(${call},`, ")");
    });
    // Where several end together, the innermost closes first.
    const closings = pairs.flatMap((it) => it.slice(1)).reverse();
    const openings = pairs.flatMap((it) => it.slice(0, 1));
    return [...closings, ...openings, insert(root.end, helper(to))];
  },
};
