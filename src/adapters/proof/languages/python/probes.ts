import type { Node } from "../node.ts";
import type { ProbeRules, Recording } from "../probes.ts";
import { insert } from "../splice.ts";

/** It takes the system's own calls, because tests often replace `open`. A fixture may serve many files. */
const helper = ({ folder, counts = false }: Recording): string => `
def _drover_ran(id, seen=set(), env=__import__("os").environ, system=__import__("posix")):
    test = env.get("PYTEST_CURRENT_TEST", "")
    if ${Number(counts)} or (id, test) not in seen:
        seen.add((id, test))
        flags = system.O_WRONLY | system.O_CREAT | system.O_APPEND
        file = system.open(${JSON.stringify(`${folder}/`)} + str(id), flags)
        system.write(file, (test.split("::")[0] * test.endswith("(call)") + "\\n").encode())
        system.close(file)
`;

/** These have to come first in their file or their block. */
const leads = ({ type, parts }: Node): boolean =>
  type === "future_import_statement" ||
  (type === "expression_statement" && parts[0]?.type === "string");

export const probes: ProbeRules = {
  canProbe: (node) =>
    /^(module|block)$/.test(node.parent?.type ?? "") &&
    /_(statement|definition)$/.test(node.type) &&
    !leads(node),

  splices(root, probes, to) {
    const source = " ".repeat(root.start) + root.text;
    const calls = probes.map(({ id, node }) => {
      const indent = source.slice(source.lastIndexOf("\n", node.start - 1) + 1, node.start);
      const beginsLine = node.parent === root || indent.trim() === "";
      const next = node.parent === root ? "\n" : `\n${indent}`;
      return insert(node.start, `_drover_ran(${id})${beginsLine ? next : "; "}`);
    });
    return [insert(root.parts.find((it) => !leads(it))?.start ?? 0, helper(to)), ...calls];
  },
};
