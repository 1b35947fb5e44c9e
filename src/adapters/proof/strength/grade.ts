import { clip, count } from "../../../kernel/text.ts";
import { type Gap, type HeldLines, NO_CODE, type Strength } from "../../../steps/strength.ts";
import type { Fault } from "./fault.ts";
import type { Result } from "./search.ts";

const MAX_GAPS = 20;
const MAX_HELD_LINES = 500;
const MAX_CODE_CHARS = 60;

export interface Measured {
  readonly faults: readonly Fault[];
  readonly results: ReadonlyMap<Fault, Result>;
  /** Some test fails without the change as a whole. */
  readonly isNeeded: boolean;
  /** How many files of code are past the limits, or are not text. */
  readonly unread: number;
  /** Gaps that no fault would show. */
  readonly doubts: readonly Gap[];
  /** Why a fault may have no result. */
  readonly obstacle: string;
  redact(text: string): string;
}

export function grade(measured: Measured): Strength {
  const { faults, results, isNeeded, unread, doubts, obstacle, redact } = measured;
  const [first] = inOrder(faults);
  const having = (...kinds: (Result["is"] | undefined)[]): Fault[] =>
    faults.filter((it) => kinds.includes(results.get(it)?.is));
  const caught = having("caught").length;
  const missed = having("missed", "unreached", "crashes");
  const unbuilt = having("void").filter(({ standsAlone }) => standsAlone).length;
  const untried = having(undefined).length + unbuilt + unread;
  if (!first && unread === 0) return NO_CODE;

  const gaps = gapsOf(faults, results);
  // Old tests catch much in any line that they run, whether or not they know what it is now for.
  if (!isNeeded && gaps.length === 0 && first) {
    const message = "The whole change can be undone and no test fails.";
    gaps.push({ file: first.file, line: first.line, message });
  }
  const isAnyMissed = gaps.length > 0;
  gaps.unshift(...doubts);
  const [among] = missed.flatMap((it) => results.get(it)?.among ?? []);
  const isEmpty = caught + missed.length === 0;
  const reasons = [
    among && `There was time to try only ${among}.`,
    having(undefined).length > 0 &&
      `${obstacle} ${count(having(undefined).length, "fault")} could not be tried.`,
    (unbuilt > 0 || (isEmpty && untried === 0)) &&
      "Some of it cannot be broken so that it still builds and ends.",
    unread > 0 &&
      `${count(unread, "file")} of code could not be read: there is too much, or it is not text.`,
  ];
  // Beside code, that the tests notice an edit to data says nothing of the code.
  const hasCode = faults.some(({ isAside }) => !isAside);
  const isWeak =
    having("caught").every(({ isAside }) => isAside && hasCode) ||
    (!isNeeded && missed.some(({ undoes }) => !undoes));
  const weak = isAnyMissed ? "untested" : "unmeasured";
  const held = isWeak ? [] : heldLines(faults, results, gaps);
  return {
    grade: isWeak ? weak : gaps.length + untried > 0 ? "partly_tested" : "tested",
    reason: reasons.filter(Boolean).join(" ") || null,
    gaps: gaps.slice(0, MAX_GAPS).map((it) => ({ ...it, message: shortened(redact(it.message)) })),
    ...(held.length > 0 && { held }),
    ...{ caught, missed: missed.length, untried },
  };
}

const shortened = (message: string): string =>
  message.replace(/`([^`]*)`/g, (_, code: string) => `\`${clip(code, MAX_CODE_CHARS)}\``);

const inOrder = (faults: readonly Fault[]): Fault[] =>
  faults.toSorted((a, b) => a.file.localeCompare(b.file, "en") || a.line - b.line);

/** A fault that does not build says nothing of its line, and one that was not tried leaves it in doubt. */
function heldLines(
  faults: readonly Fault[],
  results: Measured["results"],
  gaps: readonly Gap[],
): HeldLines[] {
  const placeOf = ({ file, line }: Fault | Gap): string => `${line} ${file}`;
  const tried = inOrder(faults).filter((it) => results.get(it)?.is !== "void");
  const doubted = new Set(
    [...tried.filter((it) => results.get(it)?.is !== "caught"), ...gaps].map(placeOf),
  );
  const held = new Map<string, Set<number>>();
  for (const { file, line } of tried
    .filter((it) => !doubted.has(placeOf(it)))
    .slice(0, MAX_HELD_LINES))
    held.set(file, (held.get(file) ?? new Set<number>()).add(line));
  return [...held].map(([file, lines]) => ({ file, lines: [...lines] }));
}

/** At most one for a line, and one for each stretch of a function that never runs. */
function gapsOf(faults: readonly Fault[], results: Measured["results"]): Gap[] {
  const gaps: (Gap & { scope: string })[] = [];
  let isInStretch = false;
  for (const fault of inOrder(faults)) {
    const { file, line, words, scope } = fault;
    const is = results.get(fault)?.is;
    const last = gaps.at(-1);
    const continues = isInStretch && last?.scope === scope;
    if (is !== "void") isInStretch = is === "unreached";
    if (!is || is === "caught" || is === "void") continue;
    if (last?.file === file && last.line === line) {
      isInStretch &&= last.message.startsWith("No test runs");
    } else if (is === "unreached" && continues) {
      gaps.splice(-1, 1, { ...last, message: `No test runs lines ${last.line} to ${line}.` });
    } else {
      const message = {
        unreached: "No test runs this line.",
        missed: `${words} and no test fails.`,
        crashes: `${words} and no assertion fails: a test only crashes.`,
      }[is];
      gaps.push({ file, line, message, scope });
    }
  }
  return gaps.map(({ file, line, message }) => ({ file, line, message }));
}
