import { posix } from "node:path";
import type { Node } from "../node.ts";
import type { Syntax } from "../syntax.ts";
import { assertions } from "./assertions.ts";
import { importsOf } from "./imports.ts";
import { marks } from "./marks.ts";
import { shapes } from "./shapes.ts";

const RUNNERS = /^(vitest|@jest\/globals|node:test|bun:test|mocha)$/;

const moduleAt = (path: string): string =>
  posix
    .join("/", path)
    .replace(/\.[cm]?[jt]sx?$/, "")
    .replace(/\/(index)?$/, "") || "/";

export const syntax: Syntax = {
  assertions,
  imports: importsOf,
  moduleOf(module, importer) {
    if (RUNNERS.test(module)) return "";
    if (!module.startsWith(".")) return module.replace(/^node:/, "");
    return moduleAt(posix.join("/", posix.dirname(importer), module));
  },
  moduleAt,
  marks,
  shapes,
  loopOver({ parent, field }) {
    const calls = (it: Node | null | undefined, method: RegExp): boolean =>
      method.test(it?.child("property")?.text ?? "");
    if (parent?.type === "for_in_statement") return field === "right" ? parent : null;
    if (field === "object") return calls(parent, /^forEach$/) ? parent?.parent : null;
    const call = parent?.type === "arguments" ? parent.parent : null;
    return calls(call?.child("function"), /^(each|for)$/) ? call?.parent : null;
  },
  isSetUp: (statement) =>
    /^(\w+\.)?(before(Each|All)?|setup)$/.test(statement.child("function")?.text ?? ""),
  inlineTests: (root) =>
    root.parts.filter((it) => it.child("condition")?.text === "(import.meta.vitest)"),
};
