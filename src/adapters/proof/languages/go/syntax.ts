import type { Node } from "../node.ts";
import { type Import, isConditional, type Syntax } from "../syntax.ts";
import { assertions } from "./assertions.ts";
import { shapes } from "./shapes.ts";

function imported(spec: Node): Import {
  const module = spec.child("path")?.text.slice(1, -1) ?? "";
  const usual = module.replace(/[/.]v\d+$/, "").replace(/.*[/-]/, "");
  const alias = spec.child("name")?.text ?? usual;
  const node = spec.closest(({ type }) => type === "import_declaration") ?? spec;
  return { name: alias === "_" ? "" : alias === "." ? "*" : alias, module, member: "", node };
}

const skips = (node: Node): boolean =>
  node.type === "call_expression" &&
  /^(t|tb|b|f|\w+\.T\(\))\.Skip(f|Now)?$/.test(node.child("function")?.text ?? "") &&
  !isConditional(node);

export const syntax: Syntax = {
  assertions,
  imports: (root) => [...root.walk()].filter(({ type }) => type === "import_spec").map(imported),
  moduleOf: (module) => module,
  marks: (root) => [...root.walk()].filter(skips).map((node) => ({ kind: "skip", node })),
  shapes,
  loopOver: ({ parent, field }) =>
    parent?.type === "range_clause" && field === "right" ? parent.parent : null,
  isSetUp: (statement) => /^(init|TestMain)$/.test(statement.child("name")?.text ?? ""),
};
