import type { Code } from "./all.ts";
import type { Node } from "./node.ts";

export const wordsOf = (text: string): Set<string> => new Set(text.match(/[\w$#-]+/g));

export const definedBy = (definition: Node): string =>
  [...definition.walk()].find(({ field }) => /^(name|left)$/.test(field ?? ""))?.text ?? "";

/** Those at the top of a file. */
export const definitionsIn = ({ root, language }: Code): Node[] =>
  root.parts.filter(language.faults.isDefinition);
