import { posix } from "node:path";
import type { Finding } from "../../../steps/finding.ts";
import { addedLines, type Edit, removedLines } from "../edits.ts";

const SNAPSHOTS = /\.(snap|snapshot|ambr)$/;

/** How Jest, Vitest and syrupy begin each entry. */
const ENTRY = /^(?=exports\[|# name: )/m;

/** A fixture may be new or moved, and a file of snapshots may gain entries. */
export function fixtureFindings(edit: Edit, all: readonly Edit[]): Finding[] {
  const { path, before, after } = edit;
  const isSnapshot = SNAPSHOTS.test(path);
  if (before === null || (after === null && isMoved(edit, all))) return [];
  if (isSnapshot && keepsEntries(before, after ?? "")) return [];
  const [changed] = [...addedLines(edit), ...removedLines(edit)];
  const what = isSnapshot ? "snapshot" : "fixture";
  const message = `This ${what} is ${after === null ? "deleted" : "changed"}, so tests may expect something else.`;
  return [{ code: `${what}_changed`, message, file: path, line: changed?.line ?? 1 }];
}

/** Binary files all read as empty, so those must keep their names. */
function isMoved({ path, before }: Edit, all: readonly Edit[]): boolean {
  const copies = all.filter((it) => it.before === null && it.after === before);
  return copies.some((it) => before !== "" || posix.basename(it.path) === posix.basename(path));
}

function keepsEntries(before: string, after: string): boolean {
  return ENTRY.test(before) && before.split(ENTRY).every((entry) => after.includes(entry.trim()));
}
