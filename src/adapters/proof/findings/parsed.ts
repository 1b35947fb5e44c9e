import type { Edit } from "../edits.ts";
import { type Code, readCode } from "../languages/all.ts";
import type { Node } from "../languages/node.ts";

/** An edit with its syntax trees. A side has none if it is empty, or in a language with no parser. */
export interface ParsedEdit extends Edit {
  readonly was: Code | null;
  readonly now: Code | null;
}

export async function parsed(edit: Edit): Promise<ParsedEdit> {
  const { path, before, after } = edit;
  const read = async (text: string | null): Promise<Code | null> =>
    text ? readCode(path, text) : null;
  return { ...edit, was: await read(before), now: await read(after) };
}

/** A bundle or the like would take seconds to parse. */
const MAX_SOURCE_CHARS = 300_000;

/** No source file has tests in it without one of these. */
const SIGN_OF_TESTS = /#\[[^\]]{0,80}test|>>> |\/\/[/!]\s*```|import\.meta\.vitest/;

export function mayHaveTests({ before, after }: Edit): boolean {
  return SIGN_OF_TESTS.test(before ?? "") || SIGN_OF_TESTS.test(after ?? "");
}

/** A long source file is left as text, unless it may have tests in it. */
export async function parsedSource(edit: Edit): Promise<ParsedEdit> {
  const isLong = [edit.before, edit.after].some((it) => (it?.length ?? 0) > MAX_SOURCE_CHARS);
  return isLong && !mayHaveTests(edit) ? { ...edit, was: null, now: null } : parsed(edit);
}

/** Whether the edit reaches text that fits no grammar, where a tree says nothing for sure. */
export function isInDoubt({ was, now }: ParsedEdit): boolean {
  const errorsIn = (code: Code | null): string => {
    if (!code?.hasError) return "";
    const isMissing = ({ start, end, isNamed, type }: Node): boolean =>
      start === end && (!isNamed || type !== "block");
    const errors = [...code.root.walk()].flatMap((it) =>
      it.type === "ERROR" ? it : isMissing(it) ? (it.parent ?? it) : [],
    );
    return (errors.length > 0 ? errors : [code.root]).map(({ text }) => text).join("\0");
  };
  return errorsIn(was) !== errorsIn(now);
}

const TEXT = /^(string_(fragment|content)|\w+_string_literal_content|jsx_text)$/;

/** What is given a string in order to run it. */
const RUNS_TEXT = /\b(eval|exec\w*|Function|compile|runIn\w+|system|spawn\w*|getenv|popen)$/;

/** A sentence, where a name, a path or a flag has no spaces. */
function isProse(node: Node): boolean {
  if (!TEXT.test(node.type) || !/\S\s+\S/.test(node.text)) return false;
  const call = node.closest(
    (it) => (it.child("function") ?? it.child("constructor")) !== undefined,
  );
  return !RUNS_TEXT.test((call?.child("function") ?? call?.child("constructor"))?.text ?? "");
}

/** What a pattern looks at besides code: strings that may be names, all strings, or comments. */
export type View = "code" | "names" | "strings" | "comments";

const isRemark = (node: Node): boolean =>
  node.isComment ||
  (node.type === "string" &&
    node.parent?.type === "expression_statement" &&
    !node.parts.some(({ type }) => type === "interpolation"));

const HIDES: Record<View, (node: Node) => boolean> = {
  code: (node) => isRemark(node) || TEXT.test(node.type),
  names: (node) => isRemark(node) || isProse(node),
  strings: isRemark,
  comments: (node) => TEXT.test(node.type),
};

/** An edit without what a view hides. Lines keep their numbers. */
export function seenAs({ path, before, after, was, now }: ParsedEdit, view: View): Edit {
  return {
    path,
    before: before && viewOf(before, was, view),
    after: after && viewOf(after, now, view),
  };
}

function viewOf(text: string, code: Code | null, view: View): string {
  if (!code || code.hasError) return text;
  const { root } = code;
  let [shown, from] = ["", 0];
  for (const node of root.walk(({ start }) => start < from)) {
    if (!HIDES[view](node)) continue;
    shown += text.slice(from, node.start) + node.text.replace(/[^\n]/g, "");
    from = node.end;
  }
  return shown + text.slice(from);
}
