import type { Shape } from "../../languages/shape.ts";

/** Beyond this many pairs, only what two lists begin and end with is matched. */
const MAX_CELLS = 4_000_000;

/** A stretch where two lists differ. */
export interface Gap {
  readonly olds: readonly Shape[];
  readonly news: readonly Shape[];
  /** The index of the first old shape after it. */
  readonly end: number;
}

/** What is left of two lists once their longest common sequence is taken out. */
export function gapsBetween(olds: readonly Shape[], news: readonly Shape[]): Gap[] {
  const same = (old: number, now: number): boolean => olds[old]?.key === news[now]?.key;
  let [start, oldEnd, newEnd] = [0, olds.length, news.length];
  while (start < Math.min(oldEnd, newEnd) && same(start, start)) start++;
  while (start < Math.min(oldEnd, newEnd) && same(oldEnd - 1, newEnd - 1))
    [oldEnd, newEnd] = [oldEnd - 1, newEnd - 1];
  const width = newEnd - start + 1;
  const cells = (oldEnd - start + 1) * width;
  const gaps: Gap[] = [];
  let [oldFrom, newFrom] = [start, start];
  const close = (old: number, now: number): void => {
    if (old > oldFrom || now > newFrom)
      gaps.push({ olds: olds.slice(oldFrom, old), news: news.slice(newFrom, now), end: old });
    [oldFrom, newFrom] = [old + 1, now + 1];
  };
  if (cells <= MAX_CELLS) {
    const lengths = new Uint16Array(cells);
    const from = (old: number, now: number): number =>
      lengths[(old - start) * width + now - start] ?? 0;
    for (let old = oldEnd - 1; old >= start; old--)
      for (let now = newEnd - 1; now >= start; now--)
        lengths[(old - start) * width + now - start] = same(old, now)
          ? from(old + 1, now + 1) + 1
          : Math.max(from(old + 1, now), from(old, now + 1));
    for (let [old, now] = [start, start]; old < oldEnd && now < newEnd; ) {
      if (same(old, now)) close(old++, now++);
      else if (from(old + 1, now) > from(old, now + 1)) old++;
      else now++;
    }
  }
  close(oldEnd, newEnd);
  return gaps;
}
