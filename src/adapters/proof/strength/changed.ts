import type { Git } from "../../git/git.ts";
import type { StoredEdit } from "../edits.ts";
import { kindOf } from "../findings/kinds.ts";
import type { Reading } from "../findings/read.ts";
import { deadNames, isDeadFile } from "./dead-code.ts";
import { otherFiles } from "./other-files.ts";
import { isProductCode } from "./product.ts";

// Which files of a change are code that tests could notice, and which of their lines changed.

/** Past these, choosing the faults would take longer than trying them. */
const MAX_FILES = 300;
const MAX_FILE_CHARS = 500_000;
const MAX_HUNKS = 300;

/** Past this, deleted code is taken to be in use without asking. */
const MAX_SEARCHES = 100;

const OF_THE_CHECK = /\b(checks?|tests?|conftest|ci|lint|setup|build)\b/i;

/** A range of lines, counted from 1. An empty one lies just before its `from`. */
export interface Lines {
  readonly from: number;
  readonly length: number;
}

export interface Hunk {
  readonly before: Lines;
  readonly after: Lines;
}

export interface ChangedFile {
  readonly path: string;
  /** Under its old name, if it moved. */
  readonly before: string;
  readonly after: string;
  readonly hunks: readonly Hunk[];
  readonly movedFrom?: string;
  /** The names of the definitions that it loses, and that nothing could have used. */
  readonly dead?: ReadonlySet<string>;
  /** It is part of the product, but has no code of its own to break, and is only undone. */
  readonly isAside?: boolean;
  /** Only of such a file: it is too large, or is not text. */
  readonly isUnread?: boolean;
}

/** What the check's scripts call may be the product, as with a program in shell. */
export function codeOf({ source, harness }: Reading<StoredEdit>): StoredEdit[] {
  const called = harness.map(({ edit }) => edit).filter(({ path }) => !OF_THE_CHECK.test(path));
  return [...source, ...called].filter(isProductCode);
}

export async function changedFiles(
  git: Git,
  { base, commit }: { readonly base: string; readonly commit: string },
  reading: Reading<StoredEdit>,
): Promise<ChangedFile[]> {
  const edits = [...reading.source, ...reading.tests];
  const others = await otherFiles(edits, (pattern) => isInProduct(git, commit, pattern));
  const deleted = reading.source.filter(({ after }) => after === null);
  const renames = ["diff-tree", "-r", "-M", "-z", "--name-status", "--diff-filter=R"];
  const moves = deleted.length > 0 ? await git.list([...renames, base, commit]) : [];
  let searches = 0;
  const isNamed = async (words: readonly string[]): Promise<boolean> =>
    ++searches > MAX_SEARCHES || hasAny(git, commit, words);
  const files: ChangedFile[] = [];
  const isReadable = ({ isUnread, before, after }: StoredEdit): boolean =>
    !isUnread && Math.max(before?.length ?? 0, after?.length ?? 0) <= MAX_FILE_CHARS;
  const read = async (edit: StoredEdit): Promise<ChangedFile> => {
    const at = moves.findIndex((path, index) => index % 3 === 2 && path === edit.path);
    const old = deleted.find(({ path }) => path === moves[at - 1]) ?? edit;
    const [before, after] = [old.before ?? "", edit.after ?? ""];
    const whole = (text: string): Lines => ({
      from: 1,
      length: text ? text.split("\n").length : 0,
    });
    const hunks =
      before && after
        ? await hunksBetween(git, old.entries.before, edit.entries.after)
        : [{ before: whole(before), after: whole(after) }];
    return { path: edit.path, before, after, hunks, ...(old !== edit && { movedFrom: old.path }) };
  };
  for (const edit of codeOf(reading).filter(isReadable).slice(0, MAX_FILES)) {
    const file = await read(edit);
    if (file.hunks.length <= MAX_HUNKS)
      files.push({ ...file, dead: await deadNames(file, isNamed) });
  }
  const hasMoved = ({ path }: StoredEdit): boolean =>
    moves.some((it, index) => index % 3 === 1 && it === path);
  for (const [index, edit] of others.filter((it) => !hasMoved(it)).entries()) {
    const file = isReadable(edit) && index < MAX_FILES ? await read(edit) : null;
    if (file && edit.after === null && (await isDeadFile(file, isNamed))) continue;
    const unread = { path: edit.path, before: "", after: "", hunks: [], isUnread: true };
    files.push({ ...(file && file.hunks.length <= MAX_HUNKS ? file : unread), isAside: true });
  }
  return files;
}

async function hasAny(git: Git, commit: string, words: readonly string[]): Promise<boolean> {
  const search = words.flatMap((it) => ["-e", it]);
  const found = await git.ask(["grep", "-lIwF", ...search, commit, "--", ":!CHANGE*", ":!NEWS*"]);
  return Boolean(found);
}

async function isInProduct(git: Git, commit: string, pattern: string): Promise<boolean> {
  const found = await git.ask(["grep", "-lIzE", "-e", pattern, commit]);
  return (found ?? "")
    .split("\0")
    .map((hit) => hit.slice(commit.length + 1))
    .some((path) => kindOf(path) === "source" && isProductCode({ path, before: "", after: "" }));
}

async function hunksBetween(git: Git, ...entries: string[]): Promise<Hunk[]> {
  const plain = ["--text", "--no-ext-diff", "--no-textconv", "--no-color"];
  const blobs = entries.map((it) => it.split(" ")[1] ?? "");
  const diff = await git.run(["diff", ...plain, "-U0", "--inter-hunk-context=0", ...blobs]);
  const lines = (from = "", length = "1"): Lines => ({
    from: Number(from) + Number(length === "0"),
    length: Number(length),
  });
  return [...diff.matchAll(/(?<=\n)@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/g)].map((it) => ({
    before: lines(it[1], it[2]),
    after: lines(it[3], it[4]),
  }));
}
