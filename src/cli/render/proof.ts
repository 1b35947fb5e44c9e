import type { Reason } from "../../kernel/errors.ts";
import { capital, count, shortSha, some } from "../../kernel/text.ts";
import {
  countFindings,
  describeFinding,
  describeFindings,
  type ProofFacts,
} from "../../steps/proof.ts";
import { describeStrength } from "../../steps/strength.ts";
import { withCommands } from "./commands.ts";
import { command, field, fields } from "./fields.ts";
import type { Style } from "./style.ts";

const REPORTED_GAPS = 3;
const REPORTED_FINDINGS = 5;

/** What a proof came to, in a sentence. */
export function proofSentence(proof: ProofFacts, accepted = false): string {
  const { verdict, checks, commit, findings, tests, strength } = proof;
  if (verdict === "unchecked") return "It is unchecked: no check covers it, so nothing was run.";
  const found = count(countFindings(findings), "finding");
  const held = accepted ? `it had ${found}.` : `it is held: look at ${found} before you merge it.`;
  if (checks.length === 0) return `No check covers it, and ${held}`;
  const ran = `Drover ran ${checks.map((check) => `\`${check}\``).join(", ")} on the code in ${shortSha(commit)}`;
  if (verdict === "failed") return `${ran}, and it failed.`;
  const passed = tests?.alreadyFailing.length ? "nothing new failed" : "it passed";
  const but = strength.grade === "untested" ? ", but the change is untested" : "";
  if (verdict === "proven") return `${ran}, and ${passed}${but}.`;
  return `${ran}, and ${passed}, but ${held}`;
}

/** A proof's findings first, then what its tests showed. */
export function proofDetails(style: Style, proof: ProofFacts): string[] {
  const { verdict, findings } = proof;
  const texts = findings.map((it) => withCommands({ ...it, message: describeFinding(it) }));
  return [
    ...fields(style, verdict, texts),
    ...testFields(style, proof),
    ...strengthFields(style, proof),
  ];
}

/** Only a check that has passed can have a strength. */
const hasStrength = ({ verdict, checks }: ProofFacts): boolean =>
  verdict !== "failed" && checks.length > 0;

function strengthFields(style: Style, proof: ProofFacts): string[] {
  const { strength, gapsAnswer } = proof;
  if (!hasStrength(proof)) return [];
  return [
    ...field(style, "strength", describeStrength(strength)),
    ...fields(style, "gaps", strength.gaps.map(describeFinding)),
    ...(gapsAnswer && strength.gaps.length > 0 ? field(style, "author", gapsAnswer) : []),
  ];
}

function testFields(style: Style, { tests }: ProofFacts): string[] {
  if (!tests) return [];
  const { passed, skipped, added, addedFailingOnBase, alreadyFailing, flaky } = tests;
  const counts = `${passed} passed${skipped > 0 ? `, ${skipped} skipped` : ""}`;
  const shown = addedFailingOnBase > 0 ? `, ${addedFailingOnBase} failing without the change` : "";
  const fresh = added > 0 ? `; ${added} new${shown}` : "";
  return [
    ...field(style, "tests", counts + fresh),
    ...(alreadyFailing.length > 0
      ? field(style, "", `failing on the base too: ${some(alreadyFailing)}`)
      : []),
    ...(flaky.length > 0 ? field(style, "", `flaky: ${some(flaky)}`) : []),
  ];
}

/** All that `drover prove` has to say. */
export function proofVerdict(style: Style, run: string, proof: ProofFacts): string[] {
  const { verdict } = proof;
  const paint = {
    proven: style.green,
    failed: style.red,
    held: style.yellow,
    unchecked: style.yellow,
  }[verdict];
  const word = style.bold(paint(`${capital(verdict)}.`));
  return [
    ...style.hanging(`${word} `, proofSentence(proof)),
    ...proofDetails(style, proof),
    ...(verdict === "failed" ? [command(style, "log", `drover logs ${run}`)] : []),
  ];
}

/** What the morning's page says of a proof's strength. It has room for only the first few gaps. */
export function strengthWords(proof: ProofFacts): string[] {
  const { strength, gapsAnswer } = proof;
  if (!hasStrength(proof)) return [];
  const gaps = strength.gaps.map(describeFinding);
  const more = gaps.length - REPORTED_GAPS;
  return [
    [
      describeStrength(strength),
      ...gaps.slice(0, REPORTED_GAPS),
      ...(more > 0 ? [`And ${count(more, "more gap")}.`] : []),
      ...(gapsAnswer && gaps.length > 0 ? [`The author: ${gapsAnswer}`] : []),
    ].join("\n"),
  ];
}

/** What the morning's page says of work whose proof is held. */
export function heldWords(proof: ProofFacts): { reason: Reason; details: string[] } {
  const { checks, findings } = proof;
  const message = `${checks.length > 0 ? "Its check passes, but you" : "You"} must look at what the proof found.`;
  return {
    reason: { code: "held", message },
    details: [...strengthWords(proof), ...describeFindings(findings, REPORTED_FINDINGS)],
  };
}
