import type { Node } from "../node.ts";
import { isConditional, type Mark } from "../syntax.ts";

const RUNNER = /^(it|test|describe|suite|context|specify|(Deno|QUnit|tap|t)\.test)$/;

const SKIPS = /^(skip|todo|failing|fails|fixme|expectFailure)$/;

const wordOf = (node: Node | undefined): string => node?.text.replace(/["'`]/g, "") ?? "";

/** `test`, or anything reached from it, such as `test.concurrent.each([])`. */
function isOfRunner(node: Node | null | undefined): boolean {
  for (let it = node; it; it = it.child("object") ?? it.child("function"))
    if (RUNNER.test(it.text)) return true;
  return false;
}

/** A variable that is called `it` may have a `todo` of its own, which is read and not called. */
function isCalled(node: Node): boolean {
  let it = node;
  while (it.field === "object" && it.parent) it = it.parent;
  return it.field === "function";
}

function kindOf(word: string): Mark["kind"] | undefined {
  if (word === "only") return "focus";
  return SKIPS.test(word) ? "skip" : undefined;
}

function markAt(node: Node): Mark["kind"] | undefined {
  const { type, field, parent } = node;
  if (!parent) return undefined;
  if (field === "property" || field === "index") {
    const kind = kindOf(wordOf(node));
    const counts = kind && isOfRunner(parent.child("object"));
    return counts && (kind === "focus" || isCalled(parent)) ? kind : undefined;
  }
  if (type === "identifier" && isCalled(node)) {
    if (/^x(it|test|describe)$/.test(node.text)) return "skip";
    const isTitled = /string/.test(parent.child("arguments")?.parts[0]?.type ?? "string");
    return /^f(it|describe)$/.test(node.text) && isTitled ? "focus" : undefined;
  }
  if (type === "pair") {
    const isOption = parent.parent?.type === "arguments" && isOfRunner(parent.parent.parent);
    const isOn = /^(true$|["'`])/.test(node.child("value")?.text ?? "");
    return isOption && isOn ? kindOf(wordOf(node.child("key"))) : undefined;
  }
  const callee = type === "call_expression" ? (node.child("function")?.text ?? "") : "";
  if (/^\w+\.runOnly$/.test(callee)) return "focus";
  return /^(t|this|ctx)\.(skip|todo)$/.test(callee) && !isConditional(node) ? "skip" : undefined;
}

export function marks(root: Node): Mark[] {
  return [...root.walk()].flatMap((node) => {
    const kind = markAt(node);
    return kind ? { kind, node } : [];
  });
}
