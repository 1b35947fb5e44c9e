import { posix } from "node:path";
import type { Node } from "../node.ts";
import { isConditional, type Syntax } from "../syntax.ts";
import { assertions } from "./assertions.ts";
import { doctests } from "./doctests.ts";
import { importsOf } from "./imports.ts";
import { shapes } from "./shapes.ts";

const SET_UP = /^((async)?[sS]etUp(Class|Module)?|setup(_(method|function|class|module))?)$/;

const MARKED = /\bmark\.(skip|xfail)$/;

function skips(node: Node): boolean {
  const called = (it: Node | undefined): string => (it?.child("function") ?? it)?.text ?? "";
  switch (node.type) {
    case "decorator": {
      const name = called(node.parts[0]);
      return MARKED.test(name) || /^(unittest\.)?(skip|expectedFailure)$/.test(name);
    }
    case "attribute":
      return MARKED.test(node.text) && !node.closest((it) => it.type === "decorator" && skips(it));
    case "assignment":
      return (
        /\b__test__$/.test(node.child("left")?.text ?? "") && node.child("right")?.type !== "true"
      );
    case "call":
      return (
        /^(pytest\.(skip|xfail)|self\.skipTest|(\w+\.)?SkipTest)$/.test(called(node)) &&
        !isConditional(node)
      );
    default:
      return false;
  }
}

export const syntax: Syntax = {
  assertions,
  // `import a.b` gives the name `a`.
  imports: (root) =>
    importsOf(root).map((it) => {
      const [top = ""] = it.name.split(".");
      return top === it.name ? it : { ...it, name: top, module: top };
    }),
  moduleOf(module, importer) {
    const dots = /^\.*/.exec(module)?.[0].length ?? 0;
    if (dots === 0) return module.replace(/^mock\b/, "unittest.mock");
    const path = posix.join(importer, "../".repeat(dots), module.slice(dots));
    return path.replace(/\/$/, "").replaceAll("/", ".");
  },
  moduleAt: (path) => path.replace(/^src\/|(\/__init__)?\.py$/g, "").replaceAll("/", "."),
  marks: (root) => [...root.walk()].filter(skips).map((node) => ({ kind: "skip", node })),
  shapes,
  loopOver(node) {
    const { parent } = node;
    if (parent?.type === "for_statement") return node.field === "right" ? parent : null;
    const call =
      parent?.type === "argument_list" && parent.parts[1] === node ? parent.parent : null;
    return call?.child("function")?.text.endsWith("parametrize") ? call.parent?.parent : null;
  },
  isSetUp: (statement) =>
    SET_UP.test(statement.child("name")?.text ?? "") ||
    (statement.parent?.type === "decorated_definition" &&
      statement.parent.parts.some(
        ({ type, text }) => type === "decorator" && text.includes("autouse"),
      )),
  doctests,
};
