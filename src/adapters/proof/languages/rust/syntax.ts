import type { Node } from "../node.ts";
import type { Syntax } from "../syntax.ts";
import { assertions } from "./assertions.ts";
import { doctests } from "./doctests.ts";
import { importsOf } from "./imports.ts";
import { shapes } from "./shapes.ts";
import { attributesOf } from "./tests.ts";

const FOR_TESTS = /^#\[(cfg\((all\((.*, *)?)?test\b|(\w+::)*(test|rstest|test_case)\b)/;

function inlineTests(parent: Node): Node[] {
  return parent.parts.flatMap((item, at, all) => {
    if (item.type === "attribute_item") return [];
    const isMarked = all[at - 1]?.type === "attribute_item";
    if (isMarked && attributesOf(item).some(({ text }) => FOR_TESTS.test(text))) return item;
    const body = item.type === "mod_item" ? item.child("body") : undefined;
    return body ? inlineTests(body) : [];
  });
}

export const syntax: Syntax = {
  assertions,
  // A trait that is imported as `_` has no name to be used by.
  imports: (root) =>
    importsOf(root).map((it) => (it.name === "_" ? { ...it, name: it.member } : it)),
  moduleOf: (module) => module.replace(/^(::)?(core|alloc)\b/, "std").replaceAll("::", "."),
  marks: (root) =>
    [...root.walk()]
      .filter(({ type, text }) => type === "attribute_item" && /^#\s*\[\s*ignore\b/.test(text))
      .map((node) => ({ kind: "skip", node })),
  shapes,
  loopOver(node) {
    let it = node;
    if (it.parent?.type === "reference_expression") it = it.parent;
    else if (/^(into_)?iter$/.test(it.parent?.child("field")?.text ?? ""))
      it = it.parent?.parent ?? it;
    return it.parent?.type === "for_expression" && it.field === "value" ? it.parent : null;
  },
  isSetUp: () => false,
  inlineTests,
  doctests,
};
