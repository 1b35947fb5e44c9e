import { mkdir } from "node:fs/promises";
import { join, posix } from "node:path";
import type { Workspace } from "../../steps/workspace.ts";
import type { World } from "../files/world.ts";
import { Git, runRef } from "../git/git.ts";
import { readBlobs, readEdits, variantOf } from "./edits.ts";
import { instructs } from "./findings/kinds.ts";
import { isInstruction } from "./findings/read.ts";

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

/** What a judge's checkout holds: the work, with the base's instructions in place of its own. */
export async function forJudging(
  world: World,
  { repo, base, snapshot, offshoot = "review" }: Workspace,
  run: string,
): Promise<{ commit: string; tree: string }> {
  const git = Git.of(repo, world.env, run);
  const linked = await linkedInstructions(git, base.commit);
  const edits = await readEdits(git, base.commit, snapshot.commit, (path) =>
    isInstruction(path, linked),
  );
  const restored = edits.map(({ path, entries }) => ({ path, entry: entries.before }));
  if (restored.length === 0) return { commit: snapshot.commit, tree: snapshot.tree };
  const name = `judged-by-${offshoot}`;
  await mkdir(world.runDir(run), { recursive: true });
  const commit = await variantOf(git, snapshot.commit, restored, join(world.runDir(run), name));
  await git.run(["update-ref", runRef(run, name), commit]);
  return { commit, tree: await git.treeOf(commit) };
}
