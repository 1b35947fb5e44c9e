import { count } from "../../../../kernel/text.ts";
import type { Grade } from "../../../../steps/strength.ts";
import type { AttemptFacts, Choice, Fared } from "./state.ts";

// Which attempt wins by measurement, and the words for that.

/** Best first. A job that is too big gets its plan before anyone's "no change" is put to the person. */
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

/** Those with the best verdict. What holds the base holds them all, so it counts against none. */
export function leaders(all: readonly AttemptFacts[]): AttemptFacts[] {
  const rank = ({ outcome, findings }: AttemptFacts): number =>
    Object.keys(OUTCOMES).indexOf(outcome === "held" && findings === 0 ? "proven" : outcome);
  const best = Math.min(...all.map(rank));
  return all.filter((it) => rank(it) === best);
}

const under = (code: AttemptFacts, tests: AttemptFacts): Fared | undefined =>
  code.against.find(({ attempt }) => attempt === tests.number);

function hasStrongerTests(one: AttemptFacts, other: AttemptFacts): boolean {
  const [its, others] = [GRADES.indexOf(one.strength), GRADES.indexOf(other.strength)];
  // A grade is also lowered by faults that there was no time to try, which is no fault of the tests.
  return its >= 0 && its < others && (other.strength === "untested" || other.missed > 0);
}

const fails = (code: AttemptFacts, tests: AttemptFacts): boolean =>
  (under(code, tests)?.failed ?? 0) > 0;

/**
 * The ways in which `one` measures better, or none if it is worse in any. Two that fail each other's
 * tests only differ, and a test that could not be run on it might have failed it too.
 */
function advantages(one: AttemptFacts, other: AttemptFacts): string[] {
  if (hasStrongerTests(other, one) || (fails(one, other) && !fails(other, one))) return [];
  const catches = fails(other, one) && !fails(one, other) && !under(one, other)?.unfit;
  const failed = under(other, one)?.failed ?? 0;
  return [
    ...(hasStrongerTests(one, other)
      ? [
          `its tests are stronger than attempt ${other.number}'s (${grade(one)} against ${grade(other)})`,
        ]
      : []),
    ...(catches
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

export function byVerdict(winner: AttemptFacts, all: readonly AttemptFacts[]): Choice {
  const told = (it: AttemptFacts): string =>
    it.outcome === "held" && it.findings > 0
      ? `was held by ${count(it.findings, "finding")}`
      : OUTCOMES[it.outcome];
  const others = all.filter((it) => it !== winner).map((it) => `attempt ${it.number} ${told(it)}`);
  const why = hasPassed(winner)
    ? `Attempt ${winner.number} won by its verdict: it ${told(winner)}, while ${listed(others)}.`
    : `No attempt passed. The change goes on from attempt ${winner.number}, which ${told(winner)}.`;
  return { winner: winner.number, by: "verdict", why };
}

export function byMeasurement(winner: AttemptFacts, rivals: readonly AttemptFacts[]): Choice {
  const ways = rivals.flatMap((it) => advantages(winner, it));
  const how = ways.length > 0 ? ways.join("; ") : "each other measured worse than some attempt";
  const why = `Attempt ${winner.number} won by measurement: ${how}.`;
  return { winner: winner.number, by: "measurement", why };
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
