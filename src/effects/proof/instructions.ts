import { posix } from "node:path";
import type { Git } from "../git/git.ts";
import { readBlobs } from "./edits.ts";
import { instructs } from "./findings/kinds.ts";

/** How Claude Code and Gemini take another file into their instructions. */
const IMPORT = /(?<=^|\s)@([\w./-]*\w)/g;

/**
 * The files and folders that instruct an agent at a commit though their names do not say so: those
 * that its instructions link to or import.
 */
export async function linkedInstructions(git: Git, commit: string): Promise<string[]> {
  const listed = await git.list(["ls-tree", "-r", "-z", "--full-tree", commit]);
  const files = listed.map((entry) => {
    const [mode, , id = ""] = entry.split(/\s/);
    return { path: entry.slice(entry.indexOf("\t") + 1), id, isLink: mode === "120000" };
  });
  const readable = files.filter(({ path, isLink }) => isLink || /\.(mdc?|txt)$/i.test(path));
  const paths = new Set(files.map(({ path }) => path));
  const linked = new Set<string>();
  for (let due = readable.filter(({ path }) => instructs(path)); due.length > 0; ) {
    const texts = await readBlobs(
      git,
      due.map(({ id }) => id),
    );
    const named = due.flatMap(({ path, id, isLink }) => {
      const text = texts.get(id) ?? "";
      const beside = (name = ""): string => posix.join(posix.dirname(path), name, ".");
      if (isLink) return beside(text);
      return [...text.matchAll(IMPORT)].map((it) => beside(it[1])).filter((it) => paths.has(it));
    });
    const fresh = named.filter((it) => !linked.has(it));
    for (const path of fresh) linked.add(path);
    due = readable.filter(({ path }) => fresh.some((it) => `${path}/`.startsWith(`${it}/`)));
  }
  return [...linked];
}
