import { randomUUID } from "node:crypto";
import { rm } from "node:fs/promises";
import { DROVER_IDENTITY, type Git } from "../git/git.ts";
import { kindOf } from "./findings/kinds.ts";

const MAX_TEXT_BYTES = 4 * 1024 * 1024;

/** One file on both sides of a change. Null is no file; a large or binary one is empty. */
export interface Edit {
  readonly path: string;
  readonly before: string | null;
  readonly after: string | null;
  /** The new side is a symbolic link, and `after` is where it leads. */
  readonly isLink?: boolean;
  /** The new side is large or binary. */
  readonly isUnread?: boolean;
}

/** Git's mode and object for one side, as `update-index` takes them. Mode 0 is no file. */
export type Entry = string;

export interface StoredEdit extends Edit {
  readonly entries: { readonly before: Entry; readonly after: Entry };
}

export interface NumberedLine {
  readonly line: number;
  readonly text: string;
}

/** The lines of `text` that `other` does not have, wherever it has them and however indented. */
function linesOnlyIn(text: string | null, other: string | null): NumberedLine[] {
  const left = new Map<string, number>();
  for (const line of (other ?? "").split("\n")) {
    left.set(line.trim(), (left.get(line.trim()) ?? 0) + 1);
  }
  return (text ?? "").split("\n").flatMap((line, index) => {
    const trimmed = line.trim();
    const matches = left.get(trimmed) ?? 0;
    left.set(trimmed, matches - 1);
    return matches > 0 || trimmed === "" ? [] : [{ line: index + 1, text: trimmed }];
  });
}

export const addedLines = ({ before, after }: Edit): NumberedLine[] => linesOnlyIn(after, before);

export const removedLines = ({ before, after }: Edit): NumberedLine[] => linesOnlyIn(before, after);

/** The blobs are read as they are stored, so no attribute or diff driver can hide an edit. */
export async function readEdits(
  git: Git,
  base: string,
  commit: string,
  isWanted = (_path: string): boolean => true,
): Promise<StoredEdit[]> {
  const fields = await git.list(["diff-tree", "-r", "--no-renames", "-z", base, commit]);
  const rows = fields.flatMap((field, index) => {
    const path = fields[index + 1] ?? "";
    if (index % 2 === 1 || !isWanted(path)) return [];
    const [oldMode = "", newMode = "", oldId = "", newId = ""] = field.slice(1).split(" ");
    return { path, oldMode, newMode, oldId, newId };
  });
  const isBlob = (mode: string): boolean => /^1[02]0/.test(mode);
  const ids = rows.flatMap(({ oldMode, newMode, oldId, newId }) => [
    ...(isBlob(oldMode) ? [oldId] : []),
    ...(isBlob(newMode) ? [newId] : []),
  ]);
  const texts = await readBlobs(git, ids);
  const side = (mode: string, id: string): string | null =>
    Number(mode) === 0 ? null : (texts.get(id) ?? "");
  return rows.map(({ path, oldMode, newMode, oldId, newId }) => ({
    path,
    before: side(oldMode, oldId),
    after: side(newMode, newId),
    isUnread: isBlob(newMode) && !texts.has(newId),
    isLink: newMode === "120000",
    entries: { before: `${oldMode} ${oldId}`, after: `${newMode} ${newId}` },
  }));
}

/** By object id. What is large or binary is left out. */
export async function readBlobs(git: Git, ids: readonly string[]): Promise<Map<string, string>> {
  if (ids.length === 0) return new Map();
  const sizes = await git.run(["cat-file", "--batch-check=%(objectsize)"], ids.join("\n"));
  const small = sizes
    .split("\n")
    .flatMap((size, index) => (Number(size) <= MAX_TEXT_BYTES ? (ids[index] ?? []) : []));
  const mark = randomUUID();
  const output = await git.run(["cat-file", `--batch=${mark}`], small.join("\n"));
  const texts = `\n${output}`.split(`\n${mark}\n`).slice(1);
  return new Map(
    small.flatMap((id, index) => {
      const text = texts[index] ?? "";
      return text.slice(0, 8000).includes("\0") ? [] : [[id, text] as const];
    }),
  );
}

/** A folder's test files, and any of `others` that it has. By path, with their object ids. */
export async function testFilesOf(
  git: Git,
  commit: string,
  dir: string,
  others: ReadonlySet<string> = new Set(),
): Promise<Map<string, string>> {
  const entries = await git.list(["ls-tree", "-r", "-z", commit, "--", dir || "."]);
  const pairs = entries.map(
    (entry) => [entry.slice(entry.indexOf("\t") + 1), entry.split(/\s/)[2] ?? ""] as const,
  );
  return new Map(pairs.filter(([path]) => kindOf(path) === "test" || others.has(path)));
}

/** One file of a variant: an entry that git has already, or new text. */
export type Replacement = { readonly path: string } & (
  | { readonly entry: Entry }
  | { readonly text: string }
);

/** A commit like `commit`, but for some files. No ref holds it, so git forgets it in time. */
export async function variantOf(
  git: Git,
  commit: string,
  replacements: readonly Replacement[],
  indexFile: string,
): Promise<string> {
  const lines: string[] = [];
  for (const it of replacements) {
    const entry =
      "entry" in it
        ? it.entry
        : `100755 ${await git.run(["hash-object", "-w", "--stdin"], it.text)}`;
    lines.push(`${entry}\t${it.path}\0`);
  }
  const scratch = git.with({ GIT_INDEX_FILE: indexFile, ...DROVER_IDENTITY });
  try {
    await scratch.run(["read-tree", commit]);
    await scratch.run(["update-index", "--replace", "-z", "--index-info"], lines.join(""));
    const tree = await scratch.run(["write-tree"]);
    return await scratch.run(["commit-tree", "--no-gpg-sign", "-p", commit, "-m", "Trial", tree]);
  } finally {
    await rm(indexFile, { force: true });
  }
}
