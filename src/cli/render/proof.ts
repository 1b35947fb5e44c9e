import type { Reason } from "../../kernel/errors.ts";
import { count, shortSha, some } from "../../kernel/text.ts";
import { countFindings, describeFinding, type ProofFacts } from "../../steps/proof.ts";
import { withCommands } from "./commands.ts";
import { command, field } from "./fields.ts";
import type { Style } from "./style.ts";

/** What a proof came to, in a sentence. */
export function proofSentence(
  { verdict, checks, commit, findings, tests }: ProofFacts,
  accepted = false,
): string {
  if (verdict === "unchecked") return "It is unchecked: no check covers it, so nothing was run.";
  const found = count(countFindings(findings), "finding");
  const held = accepted ? `it had ${found}.` : `it is held: look at ${found} before you merge it.`;
  if (checks.length === 0) return `No check covers it, and ${held}`;
  const ran = `Drover ran ${checks.map((check) => `\`${check}\``).join(", ")} on the code in ${shortSha(commit)}`;
  if (verdict === "failed") return `${ran}, and it failed.`;
  const passed = tests?.alreadyFailing.length ? "nothing new failed" : "it passed";
  if (verdict === "proven") return `${ran}, and ${passed}.`;
  return `${ran}, and ${passed}, but ${held}`;
}

/** A proof's findings first, then what its tests showed. */
export function proofDetails(style: Style, { verdict, findings, tests }: ProofFacts): string[] {
  const lines = findings.flatMap((it, index) =>
    field(style, index === 0 ? verdict : "", withCommands({ ...it, message: describeFinding(it) })),
  );
  if (!tests) return lines;
  const { passed, skipped, added, addedFailingOnBase, alreadyFailing, flaky } = tests;
  const counts = `${passed} passed${skipped > 0 ? `, ${skipped} skipped` : ""}`;
  const shown = addedFailingOnBase > 0 ? `, ${addedFailingOnBase} failing without the change` : "";
  const fresh = added > 0 ? `; ${added} new${shown}` : "";
  return [
    ...lines,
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
  const word = style.bold(paint(`${verdict.charAt(0).toUpperCase()}${verdict.slice(1)}.`));
  return [
    ...style.hanging(`${word} `, proofSentence(proof)),
    ...proofDetails(style, proof),
    ...(verdict === "failed" ? [command(style, "log", `drover logs ${run}`)] : []),
  ];
}

/** What the morning's page says of work whose proof is held. */
export function heldWords({ checks, findings }: ProofFacts): { reason: Reason; details: string[] } {
  const message = `${checks.length > 0 ? "Its check passes, but you" : "You"} must look at what the proof found.`;
  return { reason: { code: "held", message }, details: findings.map(describeFinding) };
}
