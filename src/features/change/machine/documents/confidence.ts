import { clip } from "../../../../kernel/text.ts";

/** The lowest score that passes without a person. */
export const GATE = 3;

export interface Assumption {
  readonly decision: string;
  /** From 0 to 100; higher is safer to assume. */
  readonly composite: number;
  /** By its scores, or by the grade that it was given. */
  readonly isUnresolved: boolean;
}

export interface Confidence {
  readonly score: number;
  readonly certain: number;
  readonly confident: number;
  readonly tentative: number;
  readonly unresolved: number;
}

/** In tenths, so that a composite of exactly 80 is not lost to rounding. */
const WEIGHTS = { S: 2, R: 3, A: 3, D: 2 } as const;

const UNRESOLVED = /^\W*unresolved\b/i;

/** The middle of each doubtful grade. */
const DOUBTS = [
  [/unresolved/i, 10],
  [/tentative/i, 35],
] as const;

/**
 * Reads the rows of an Assumptions table, and counts those that have no usable scores. Scores are
 * found by their form and not their column, because a `|` in a cell would shift the columns.
 */
export function readAssumptions(lines: readonly string[]): {
  assumptions: Assumption[];
  unscored: number;
} {
  const rows = lines
    .filter((line) => line.includes("|"))
    .map((line) =>
      line
        .trim()
        .replace(/^\||\|$/g, "")
        .split(/(?<!\\)\|/)
        .map((cell) => cell.trim()),
    )
    .filter((cells) => cells.length > 2 && !cells.every((cell) => /^:?-*:?$/.test(cell)))
    .filter((cells) => !cells.some((cell) => /^\W*scores\W*$/i.test(cell)));
  const assumptions = rows.flatMap((cells) => {
    const scored = cells.map(readComposite).findLast((value) => value !== null);
    // A row that owns up to doubt must not pass the gate because its scores cannot be read.
    const composite = scored ?? DOUBTS.find(([grade]) => grade.test(cells[1] ?? ""))?.[1];
    if (typeof composite !== "number") return [];
    const isUnresolved = composite < 20 || cells.slice(0, 2).some((it) => UNRESOLVED.test(it));
    return [{ decision: clip(cells[2] ?? "", 500), composite, isUnresolved }];
  });
  return { assumptions, unscored: rows.length - assumptions.length };
}

function readComposite(written: string): number | null {
  const cell = written
    .replace(/[*_`]/g, "")
    .replace(/^(\d+)\/(\d+)\/(\d+)\/(\d+)$/, "S:$1 R:$2 A:$3 D:$4");
  let tenths = 0;
  for (const [letter, weight] of Object.entries(WEIGHTS)) {
    const value = Number(
      new RegExp(`\\b${letter}\\s*[:=]\\s*(\\d+(?:\\.\\d+)?)`, "i").exec(cell)?.[1],
    );
    if (!(value <= 100)) return null;
    tenths += weight * value;
  }
  return tenths / 10;
}

function penalty(composite: number): number {
  if (composite >= 80) return 0;
  return composite >= 50 ? (80 - composite) / 60 : 0.5 + (50 - composite) / 20;
}

/** An intake that scores no assumption has shown no grounds for confidence, so it gets 0. */
export function confidence(assumptions: readonly Assumption[]): Confidence {
  const composites = assumptions.map(({ composite }) => composite);
  const raw = composites.reduce((score, composite) => score - penalty(composite), 5);
  const between = (low: number, high: number): number =>
    composites.filter((composite) => composite >= low && composite < high).length;
  return {
    score: composites.length === 0 ? 0 : Math.max(0, Math.round(raw * 10 + 1e-9) / 10),
    certain: between(80, 101),
    confident: between(50, 80),
    tentative: between(20, 50),
    unresolved: between(0, 20),
  };
}
