import { count } from "../kernel/text.ts";
import { countFindings, type ProofFacts } from "./proof.ts";
import { findLabelled, WARNING } from "./reply.ts";

/** Somewhere in the change to begin reading. */
export interface Place {
  readonly file: string;
  readonly line: number;
  /** It follows the place, as in "fee.js:3, where no test notices a fault". */
  readonly why: string;
}

/** What a person needs, beside its proof, to decide on work that has shipped. */
export interface Summary {
  /** What it changes, and why. Empty if it had no intake, since its author then says. */
  readonly does: string;
  readonly size: { readonly files: number; readonly added: number; readonly removed: number };
  /** What the person has said since the request. */
  readonly said: readonly string[];
  /** The author's accounts of the work, and any other reply with a warning. */
  readonly author: readonly string[];
  readonly shouldFix: readonly string[];
  readonly questions: readonly string[];
  /** The riskiest first. */
  readonly assumptions: readonly string[];
  readonly readFirst: readonly Place[];
  /** A person finished its review by hand. */
  readonly reviewWaived?: true;
}

export type Part = Exclude<keyof Summary, "reviewWaived">;

/** How closely a person should look, and why. */
export interface Attention {
  /** Only for putting work in order: more is more. */
  readonly weight: number;
  readonly words: string;
}

const LONG_DIFF_LINES = 400;
export const CLOSE_READ = 30;

export function attentionOf(summary: Summary, proof: ProofFacts | null): Attention {
  const { author, shouldFix, questions, assumptions, size } = summary;
  const lines = size.added + size.removed;
  const warnings = author.flatMap((reply) => findLabelled(reply, WARNING)).length;
  const gaps = proof?.strength.gaps.length ?? 0;
  const counted = (weight: number, amount: number, noun: string): [number, string] => [
    amount > 0 ? weight + Math.min(amount, 5) : 0,
    count(amount, noun),
  ];
  const causes = [
    counted(100, countFindings(proof?.findings), "finding"),
    doubtOf(proof),
    [summary.reviewWaived ? 30 : 0, "its review was waived"] as const,
    counted(30, warnings, "warning"),
    counted(20, questions.length, "open question"),
    counted(15, shouldFix.length, "should-fix finding"),
    counted(10, proof?.strength.grade === "untested" ? 0 : gaps, "test gap"),
    counted(2, assumptions.length, "assumption"),
    [lines > LONG_DIFF_LINES ? 20 : 0, "a long diff"] as const,
  ].filter(([weight]) => weight > 0);
  const weight = causes.reduce((sum, [each]) => sum + each, 0);
  const lead = weight >= CLOSE_READ ? "Read it closely" : "Worth a look";
  return {
    // Size settles the order only of what is otherwise alike.
    weight: weight + lines / (lines + LONG_DIFF_LINES),
    words:
      causes.length > 0
        ? `${lead}: ${causes.map(([, words]) => words).join(", ")}.`
        : "Nothing stands out.",
  };
}

function doubtOf(proof: ProofFacts | null): readonly [number, string] {
  if (!proof || proof.checks.length === 0) return [80, "no check was run"];
  if (proof.strength.grade === "untested") return [60, "no test shows that it works"];
  return [proof.strength.grade === "unmeasured" ? 10 : 0, "its tests were not measured"];
}

/** The parts of a summary, in the order in which every page gives them. */
export const PART_NAMES = {
  does: "What it does",
  size: "Size",
  said: "Asked later",
  author: "The author",
  shouldFix: "Should fix",
  questions: "Open question",
  assumptions: "Assumed",
  readFirst: "Read first",
} as const satisfies Record<Part, string>;

export function partsOf(summary: Summary): { part: Part; text: string }[] {
  const { does, size, readFirst } = summary;
  const texts = {
    ...summary,
    does: does ? [does] : [],
    size: [`${count(size.files, "file")}, +${size.added} -${size.removed}`],
    readFirst: readFirst.map(({ file, line, why }) => `${file}:${line}, ${why}`),
  };
  const parts = Object.keys(PART_NAMES) as Part[];
  return parts.flatMap((part) => texts[part].map((text) => ({ part, text })));
}
