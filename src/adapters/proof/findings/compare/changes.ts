import { freeIn, namesIn, type Shape, within } from "../../languages/shape.ts";
import { hiding, loading, meaning, neighbours, ordering, wrapping } from "./around.ts";
import { type Difference, differences } from "./differences.ts";
import { expanded } from "./expand.ts";
import type { Outline, Piece } from "./outline.ts";
import { type Pairs, pairsOf } from "./pairs.ts";
import { withSetUp } from "./set-up.ts";

/** A difference, with the files that its two sides are in. */
export interface Change extends Difference {
  readonly was: Outline;
  readonly now: Outline | undefined;
  /** The old test or helper, unless the change is to what several of them share. */
  readonly of?: Piece;
}

export interface Changes {
  readonly changes: Change[];
  /** The old pieces that are written otherwise now, and ask the same. */
  readonly reworded: Piece[];
  readonly pairs: Pairs;
}

/** All that a change does to the test code that was there. */
export function changesBetween(before: readonly Outline[], after: readonly Outline[]): Changes {
  const olds = before.flatMap(({ pieces }) => pieces);
  const pairs = pairsOf(
    olds,
    after.flatMap(({ pieces }) => pieces),
    (old, now) => compared(old, now, old.shape, now.shape).found.length === 0,
  );
  const changes: Change[] = [];
  const reworded: Piece[] = [];
  const files = new Map(
    before.map((was) => [
      was,
      new Set(
        after.filter(
          (it) => it.path === was.path && it.origin === was.origin && it.origin !== "doctest",
        ),
      ),
    ]),
  );
  for (const old of olds) {
    const now = pairs.get(old);
    const was = old.file;
    if (!now) {
      if (isMissed(old, after))
        changes.push({ kind: "lost", before: old.node, was, now: undefined, of: old });
      continue;
    }
    const { found, names } = compared(old, now, ...withSetUp(old, now, pairs));
    const all = [
      ...found,
      ...wrapping(old, now),
      ...hiding(old, now),
      ...names.flatMap((it) => meaning(it, old, now, pairs)),
    ];
    const isOwn = ({ before: lost, after: gained }: Difference): boolean =>
      gained ? isIn(gained, now) : !!lost && isIn(lost, old);
    changes.push(
      ...all.map((it) => ({ ...it, was, now: now.file, ...(isOwn(it) && { of: old }) })),
    );
    if (all.length === 0 && old.shape.key !== now.shape.key) reworded.push(old);
    if (old.role === "test") files.get(was)?.add(now.file);
  }
  for (const [was, nows] of files)
    for (const now of nows)
      changes.push(
        ...[...loading(was, now), ...ordering(was, now, pairs), ...neighbours(was, now, pairs)].map(
          (it) => ({ ...it, was, now }),
        ),
      );
  return { changes, reworded, pairs };
}

function isIn({ start }: Piece["node"], { node, shape }: Piece): boolean {
  return (
    start >= Math.min(node.start, shape.parts[0]?.node.start ?? node.start) && start < node.end
  );
}

/** `names` are those that both sides take from around them. */
function compared(
  old: Piece,
  now: Piece,
  before: Shape,
  after: Shape,
): { found: Difference[]; names: string[] } {
  const shared = (was: Shape, is: Shape): string[] => {
    const used = new Set(namesIn(is));
    return freeIn(was).filter((it) => used.has(it));
  };
  const found = differences(old, now, before, after);
  // The base's version of these cannot be run on the new code, so they must stay as they are.
  const isFixed =
    old.file.origin === "doctest" ||
    (old.file.origin === "inline" && old.file.path !== now.file.path);
  if (found.length === 0 || isFixed || old.role === "wrapper")
    return { found, names: shared(before, after) };
  const [was, is] = expanded(old, now, before, after);
  const isSame = differences(old, now, was, is).length === 0;
  return isSame ? { found: [], names: shared(was, is) } : { found, names: shared(before, after) };
}

/** What is gone matters, unless it is a definition that nothing needs. Its users answer for themselves. */
function isMissed({ role, name, shape, file }: Piece, after: readonly Outline[]): boolean {
  if (role === "suite" || role === "wrapper") return false;
  const now = after.find(({ path, origin }) => path === file.path && origin === file.origin);
  if (role !== "support" || !name || now?.names.has(name)) return true;
  const isMember = name.startsWith("self.");
  const wasUsed = (file.names.get(name) ?? 0) > (isMember ? 0 : 1);
  const isData = !isMember && within(shape).every(({ type }) => !/^(call|block)$/.test(type));
  // Other files may read the data of one that has no tests.
  return !wasUsed && !(isData && file.pieces.some((it) => it.role === "test"));
}
