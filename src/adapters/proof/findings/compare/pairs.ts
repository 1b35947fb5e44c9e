import type { Piece } from "./outline.ts";

/** Each takes a comparison of two trees. */
const MAX_TRIES = 2000;

/** Which piece of the change each piece of the base became, looked up from either side. */
export type Pairs = ReadonlyMap<Piece, Piece>;

type Key = (piece: Piece) => readonly string[] | null;

const place = ({ file, around }: Piece): string =>
  [file.path, ...around.map(({ title }) => title)].join("\n");

/**
 * From the surest sign to the least. What keeps its place and title is itself, whatever copy of it
 * appears elsewhere. Only what nothing calls by name is still itself under another.
 */
const KEYS: readonly Key[] = [
  (it) => [place(it), it.title, it.shape.key],
  (it) => (it.role === "test" || it.name ? [place(it), it.title] : null),
  (it) => [it.file.path, it.title, it.shape.key],
  (it) => [it.title, it.shape.key],
  (it) => (it.role === "support" && it.name ? null : [it.file.path, it.shape.key]),
  (it) => (it.role === "test" ? [it.shape.key] : null),
];

const LAST_KEYS: readonly Key[] = [
  (it) => [place(it), it.title],
  (it) => (it.role === "test" || it.role === "wrapper" ? [it.file.path, it.title] : null),
];

/** `keeps` tells whether a new piece does all that an old one did. */
export function pairsOf(
  olds: readonly Piece[],
  news: readonly Piece[],
  keeps: (old: Piece, now: Piece) => boolean,
): Pairs {
  const pairs = new Map<Piece, Piece>();
  const left = (pieces: readonly Piece[]): Piece[] => pieces.filter((it) => !pairs.has(it));
  const pair = (old: Piece, now: Piece | undefined): void => {
    if (now) pairs.set(old, now).set(now, old);
  };
  const pairBy = (key: Key): void => {
    const keyOf = (it: Piece): string | undefined =>
      key(it)
        ?.concat(it.role, String(it.file.origin === "doctest"))
        .join("\0");
    const waiting = new Map<string | undefined, Piece[]>();
    for (const it of left(news).reverse()) {
      const known = keyOf(it);
      if (known !== undefined && !waiting.get(known)?.push(it)) waiting.set(known, [it]);
    }
    for (const old of left(olds)) pair(old, waiting.get(keyOf(old))?.pop());
  };

  KEYS.forEach(pairBy);
  let tries = 0;
  const spare = left(news);
  for (const old of left(olds)) {
    const isRenamed = (it: Piece): boolean =>
      it.file.path === old.file.path && (old.role === "test" || !old.name);
    const mayBe = (it: Piece): boolean =>
      !pairs.has(it) && it.role === old.role && (it.title === old.title || isRenamed(it));
    if (tries < MAX_TRIES)
      pair(
        old,
        spare.find((it) => mayBe(it) && tries++ < MAX_TRIES && keeps(old, it)),
      );
  }
  LAST_KEYS.forEach(pairBy);
  // A new test that stands just where a lost one stood is that test, rewritten.
  const follows = new Map(
    news.map((it, at) => [news[at - 1]?.file === it.file ? news[at - 1] : it.file.path, it]),
  );
  for (const [at, old] of olds.entries()) {
    const previous = olds[at - 1];
    if (old.role !== "test" || pairs.has(old)) continue;
    const mark = previous?.file === old.file ? pairs.get(previous) : old.file.path;
    const now = mark ? follows.get(mark) : undefined;
    if (
      now?.role === "test" &&
      !pairs.has(now) &&
      now.file.path === old.file.path &&
      now.file.origin === old.file.origin
    )
      pair(old, now);
  }
  return pairs;
}
