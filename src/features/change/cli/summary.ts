import type { RunView } from "../../../app/run-view.ts";
import { fields, spent } from "../../../cli/render/fields.ts";
import type { ReportWords } from "../../../cli/render/kind.ts";
import type { Style } from "../../../cli/render/style.ts";
import { describeTests, type ProofFacts } from "../../../steps/proof.ts";
import type { Publication, ShipFacts } from "../../../steps/ship.ts";
import { attentionOf, PART_NAMES, type Part, partsOf } from "../../../steps/summary.ts";

// A run that an earlier release shipped has no summary, so it is told by what its state holds.

const MAX_ASSUMED = 3;

const LABELS: Readonly<Record<Part, string>> = {
  ...{ does: "does", size: "diff", said: "you said", author: "author", shouldFix: "consider" },
  ...{ questions: "question", assumptions: "assumed", readFirst: "read" },
};

export function summaryFields(
  style: Style,
  { change }: RunView,
  { summary, stat }: Publication,
  { proof, findings }: ShipFacts,
): string[] {
  if (!summary) {
    return [
      ...fields(style, LABELS.size, [stat]),
      ...fields(style, LABELS.shouldFix, findings),
      ...fields(style, LABELS.assumptions, change?.assumptions.slice(0, MAX_ASSUMED) ?? []),
    ];
  }
  const parts = partsOf(summary);
  return [
    ...fields(style, "attention", [attentionOf(summary, proof).words]),
    ...Object.entries(LABELS).flatMap(([name, label]) =>
      fields(
        style,
        label,
        parts.flatMap(({ part, text }) => (part !== name ? [] : part === "size" ? stat : text)),
      ),
    ),
  ];
}

export function summaryWords(
  { shipped, change, usage }: RunView,
  proof: ProofFacts | null,
): Pick<ReportWords, "details" | "attention"> {
  const summary = shipped?.summary;
  if (!summary) return { details: (change?.assumptions ?? []).map((it) => `Assumed: ${it}`) };
  return {
    attention: attentionOf(summary, proof),
    details: [
      ...partsOf(summary).map(({ part, text }) => `${PART_NAMES[part]}: ${text}`),
      ...(change?.attempts?.choice ? [change.attempts.choice.why] : []),
      ...(usage.turns > 0 ? [`Spent: ${spent(usage)}`] : []),
      ...(proof?.tests ? [describeTests(proof.tests).join(" ")] : []),
    ],
  };
}
