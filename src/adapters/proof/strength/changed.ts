import type { Git } from "../../git/git.ts";
import type { StoredEdit } from "../edits.ts";
import { configKind, isCode } from "../findings/kinds.ts";
import type { Reading } from "../findings/read.ts";

// Which files of a change are code that tests could notice, and which of their lines changed.

/** Past these, choosing the faults would take longer than trying them. */
const MAX_FILES = 300;
const MAX_FILE_CHARS = 500_000;
const MAX_HUNKS = 300;

const MORE_CODE =
  /\.(h|hh|hpp|cxx|m|scala|clj|lua|pl|pm|dart|zig|hs|ml|erl|fs|r|jl|bash|zsh|sql|mm|cu|pyx|groovy|vb|cljs|cljc|elm|gleam|nim|cr|sol|astro|ps1|fish|awk|tcl|el|rkt|f90)$/i;

/** Nobody tests these. */
const NOT_THE_PRODUCT =
  /^(docs?|examples?|samples?|bench(es|marks?)?)\/|(^|\/)(vendor|third_party|node_modules|dist)\/|\.(min\.js|d\.[cm]?ts|(config|stories)\.[cm]?[jt]sx?)$|^setup\.py$/;

const OF_THE_CHECK = /\b(checks?|tests?|conftest|ci|lint|setup|build)\b/i;

const GENERATED = /@generated|generated\b.*\bdo not edit/i;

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
}

/** What the check's scripts call may be the product, as with a program in shell. */
export function codeOf({ source, harness }: Reading<StoredEdit>): StoredEdit[] {
  const called = harness.map(({ edit }) => edit).filter(({ path }) => !OF_THE_CHECK.test(path));
  return [...source, ...called].filter(isProductCode);
}

function isProductCode({ path, before, after, isLink }: StoredEdit): boolean {
  if (after === null || isLink || NOT_THE_PRODUCT.test(path) || configKind(path)) return false;
  const isSource = isCode(path) || MORE_CODE.test(path) || after.startsWith("#!");
  const isGenerated = [before ?? after, after].every((it) => GENERATED.test(it.slice(0, 500)));
  return isSource && !isGenerated;
}

export async function changedFiles(
  git: Git,
  { base, commit }: { readonly base: string; readonly commit: string },
  reading: Reading<StoredEdit>,
): Promise<ChangedFile[]> {
  const deleted = reading.source.filter(({ after }) => after === null);
  const renames = ["diff-tree", "-r", "-M", "-z", "--name-status", "--diff-filter=R"];
  const moves = deleted.length > 0 ? await git.list([...renames, base, commit]) : [];
  const files: ChangedFile[] = [];
  const isReadable = ({ isUnread, before, after }: StoredEdit): boolean =>
    !isUnread && Math.max(before?.length ?? 0, after?.length ?? 0) <= MAX_FILE_CHARS;
  for (const edit of codeOf(reading).filter(isReadable).slice(0, MAX_FILES)) {
    const at = moves.findIndex((path, index) => index % 3 === 2 && path === edit.path);
    const old = deleted.find(({ path }) => path === moves[at - 1]) ?? edit;
    const after = edit.after ?? "";
    const whole = { from: 1, length: after.split("\n").length };
    const hunks = old.before
      ? await hunksBetween(git, old.entries.before, edit.entries.after)
      : [{ before: { from: 1, length: 0 }, after: whole }];
    if (hunks.length <= MAX_HUNKS)
      files.push({ path: edit.path, before: old.before ?? "", after, hunks });
  }
  return files;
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
