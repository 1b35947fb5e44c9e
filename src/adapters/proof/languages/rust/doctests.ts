import type { Node } from "../node.ts";
import type { Doctest } from "../syntax.ts";

/** The kinds of fence whose code Cargo runs, or expects not to compile. */
const RUN = /^((rust|should_panic|compile_fail|edition\d+|E\d+)[, ]*)*$/;

export function doctests(root: Node): Doctest[] {
  const found: Doctest[] = [];
  let open: { lines: string[]; next: number } | null = null;
  for (const node of root.walk(({ parent }) => parent?.isComment ?? false)) {
    const text = node.isComment ? /^\/\/[/!](?!\/)(.*)/.exec(node.text)?.[1] : undefined;
    if (text === undefined) continue;
    const info = /^\s*```+(.*)/.exec(text)?.[1]?.trim();
    if (open && node.line !== open.next) open = null;
    if (open) {
      open.next++;
      if (info === undefined) open.lines.push(text.replace(/^\s*#( |$)/, ""));
      else open = null;
    } else if (info !== undefined) {
      // The fence says what is expected, so it is a line of the test.
      const outcome = /should_panic|compile_fail/.exec(info)?.[0] ?? "succeeds";
      open = { lines: [`assert!(${outcome}); {`], next: node.line + 1 };
      if (RUN.test(info))
        found.push({ title: documented(node), line: node.line, lines: open.lines });
    }
  }
  return found.map((it) => ({ ...it, lines: [...it.lines, "}"] }));
}

function documented(comment: Node): string {
  if (comment.text.startsWith("//!")) return "";
  const item = comment.parent?.parts.find(
    ({ start, type }) => start > comment.start && type !== "attribute_item",
  );
  return item?.child("name")?.text ?? "";
}
