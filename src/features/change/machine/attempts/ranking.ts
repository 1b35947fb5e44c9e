import { invariant } from "../../../../kernel/errors.ts";
import { count } from "../../../../kernel/text.ts";
import type { Grade } from "../../../../steps/strength.ts";
import type { AttemptFacts, Choice, Fared } from "./state.ts";

// Which attempt wins by measurement, and the words for that.

/** Of those that did not pass, the earlier is better. A job that is too big gets its plan before anyone's "no change" is put to the person. */
const OUTCOMES = {
  proven: "was proven",
  held: "passed the check",
  unchecked: "made a change, which no check covers",
  too_big: "found the job too big",
  no_change: "found that no change is needed",
  failed: "failed",
  unfinished: "is under way",
  dropped: "was dropped",
} as const satisfies Record<AttemptFacts["outcome"], string>;

/** Best first. The other grades say nothing of the tests, and so are neither better nor worse. */
const GRADES: readonly (Grade | null)[] = ["tested", "partly_tested", "untested"];

export const hasPassed = ({ outcome }: AttemptFacts): boolean =>
  ["proven", "held", "unchecked"].includes(outcome);

/** Those that passed, or else those that came nearest. */
export function leaders(all: readonly AttemptFacts[]): AttemptFacts[] {
  const rank = (it: AttemptFacts): number =>
    hasPassed(it) ? 0 : Object.keys(OUTCOMES).indexOf(it.outcome);
  const best = Math.min(...all.map(rank));
  return all.filter((it) => rank(it) === best);
}

/** What holds the base holds them all, so it counts against none. */
const isHeld = ({ outcome, findings }: AttemptFacts): boolean => outcome === "held" && findings > 0;

/** The lower is the better. Where there is no check, deleting a test makes an unchecked change a held one. */
const standing = (it: AttemptFacts): number =>
  isHeld(it) ? 2 : Number(it.outcome === "unchecked");

const under = (code: AttemptFacts, tests: AttemptFacts): Fared | undefined =>
  code.against.find(({ attempt }) => attempt === tests.number);

function hasStrongerTests(one: AttemptFacts, other: AttemptFacts): boolean {
  const [its, others] = [GRADES.indexOf(one.strength), GRADES.indexOf(other.strength)];
  // A grade is also lowered by faults that there was no time to try, which is no fault of the tests.
  return its >= 0 && its < others && (other.strength === "untested" || other.missed > 0);
}

function passes(code: AttemptFacts, tests: AttemptFacts): boolean {
  const { failed = 0, unfit = 0 } = under(code, tests) ?? {};
  return failed + unfit === 0;
}

/** Doing less is the easiest way to a clean verdict or a high grade, so those count only for one that does as much. */
const doesAsMuch = (one: AttemptFacts, other: AttemptFacts): boolean =>
  passes(one, other) && (one.strength !== "no_code" || other.strength === "no_code");

/** The ways in which `one` measures better, or none if it may be worse in any. */
function advantages(one: AttemptFacts, other: AttemptFacts): string[] {
  if (!doesAsMuch(one, other) || one.findings > other.findings) return [];
  if (standing(one) < standing(other)) return [`attempt ${other.number} ${told(other)}`];
  if (standing(one) > standing(other) || hasStrongerTests(other, one)) return [];
  const failed = under(other, one)?.failed ?? 0;
  return [
    ...(hasStrongerTests(one, other)
      ? [
          `its tests are stronger than attempt ${other.number}'s (${grade(one)} against ${grade(other)})`,
        ]
      : []),
    ...(failed > 0
      ? [`attempt ${other.number} fails ${failed} of its tests, while it fails none in return`]
      : []),
  ];
}

const grade = ({ strength }: AttemptFacts): string => (strength ?? "").replace("_", " ");

/** Those that no other measures better than. Where each is beaten by another, that is all of them. */
export function unbeaten(rivals: readonly AttemptFacts[]): readonly AttemptFacts[] {
  const left = rivals.filter((it) => rivals.every((other) => advantages(other, it).length === 0));
  return left.length > 0 ? left : rivals;
}

const told = (it: AttemptFacts): string =>
  isHeld(it) ? `was held by ${count(it.findings, "finding")}` : OUTCOMES[it.outcome];

export function byVerdict(winner: AttemptFacts, all: readonly AttemptFacts[]): Choice {
  const others = all.filter((it) => it !== winner).map((it) => `attempt ${it.number} ${told(it)}`);
  const why = hasPassed(winner)
    ? `Attempt ${winner.number} won by its verdict: it ${told(winner)}, while ${listed(others)}.`
    : `No attempt passed. The change goes on from attempt ${winner.number}, which ${told(winner)}.`;
  return { winner: winner.number, by: "verdict", why };
}

/** For the only one that is unbeaten. */
export function byMeasurement(winner: AttemptFacts, all: readonly AttemptFacts[]): Choice {
  const rivals = leaders(all);
  if (rivals.every((it) => it === winner || standing(winner) < standing(it)))
    return byVerdict(winner, all);
  const ways = rivals.flatMap((it) => advantages(winner, it));
  const how = ways.length > 0 ? ways.join("; ") : "each other measured worse than some attempt";
  const why = `Attempt ${winner.number} won by measurement: ${how}.`;
  return { winner: winner.number, by: "measurement", why };
}

/** With nobody to weigh them, the best verdict wins, then the fewest failed tests, and then the first. */
export function withoutReviewer(tied: readonly AttemptFacts[], how: string): Choice {
  const failures = ({ against }: AttemptFacts): number =>
    against.reduce((sum, it) => sum + it.failed, 0);
  const compare = (a: AttemptFacts, b: AttemptFacts): number =>
    standing(a) - standing(b) || failures(a) - failures(b);
  const [best, next] = tied.toSorted(compare);
  invariant(best && next, "a tie is between two or more");
  const by = compare(best, next) === 0 ? "order" : "measurement";
  const as = by === "order" ? "as the first" : "by its figures alone";
  const why = `Attempt ${best.number} won ${as}: ${numbersOf(tied)} ${how}.`;
  return { winner: best.number, by, why };
}

export const numbersOf = (attempts: readonly AttemptFacts[]): string =>
  `attempts ${listed(attempts.map(({ number }) => String(number)))}`;

const listed = (items: readonly string[]): string =>
  items.length > 1 ? `${items.slice(0, -1).join(", ")} and ${items.at(-1)}` : items.join("");

/** All that was measured of one attempt, in a sentence or a few. */
export function describeAttempt(attempt: AttemptFacts): string {
  const { outcome, summary, against, strength } = attempt;
  const tests = GRADES.includes(strength) ? `, ${grade(attempt)}` : "";
  const detail = summary && ` (${summary.replace(/\.$/, "")})`;
  return [`${outcome.replace("_", " ")}${tests}${detail}.`, ...against.map(describeFared)].join(
    " ",
  );
}

function describeFared({ attempt, passed, failed, unfit, failures }: Fared): string {
  const parts = [
    passed > 0 && `${passed} passed`,
    failed > 0 && `${failed} failed${failures.length > 0 ? ` (${failures.join(", ")})` : ""}`,
    unfit > 0 && `${unfit} did not fit its code`,
  ].filter(Boolean);
  return `Tests of attempt ${attempt}: ${parts.join(", ") || "none that is new"}.`;
}

export const authorOf = ({ provider, model }: Pick<AttemptFacts, "provider" | "model">): string =>
  model ? `${provider}, ${model}` : provider;
