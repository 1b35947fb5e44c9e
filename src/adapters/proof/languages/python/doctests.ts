import type { Node } from "../node.ts";
import type { Doctest } from "../syntax.ts";

/** One for each docstring with prompts. An answer ends at a blank line, and is compared as text. */
export function doctests(root: Node): Doctest[] {
  return [...root.walk()]
    .filter(({ type, parent }) => type === "string" && parent?.type === "expression_statement")
    .flatMap((node) => {
      const text = node.text.replace(/^\w*("""|'''|["'])(.*)\1$/s, "$2");
      if (!/^[ \t]*>>> /m.test(text)) return [];
      const owner = node.closest(({ type }) => /^(function|class)_definition$/.test(type));
      return { title: owner?.child("name")?.text ?? "", line: node.line, lines: codeOf(text) };
    });
}

function codeOf(docstring: string): string[] {
  let state: "prose" | "code" | "answer" = "prose";
  let indent = 0;
  return docstring.split(/\r?\n/).map((line) => {
    const [, margin = "", prompt, code = ""] = /^(\s*)(>>>|\.\.\.)(?: (.*)|$)/.exec(line) ?? [];
    if (prompt === ">>>" || (prompt && state === "code")) {
      [state, indent] = ["code", margin.length];
      // A directive such as `+SKIP` is part of the example, though it is written as a comment.
      return code.replace(
        /#\s*doctest:(.*)/,
        (_, flags: string) => `; doctest(${JSON.stringify(flags.trim())})`,
      );
    }
    state = state === "prose" || line.trim() === "" ? "prose" : "answer";
    const answer = /^\s*/.exec(line)?.[0].slice(indent) + line.trim();
    return state === "answer" ? `assert_prints(${JSON.stringify(answer)})` : "";
  });
}
