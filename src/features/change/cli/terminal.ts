import type { RunView } from "../../../app/run-view.ts";
import { usualChoices } from "../../../cli/render/choices.ts";
import type { Choice, TerminalView } from "../../../cli/render/kind.ts";
import { heldWords, proofDetails, proofSentence } from "../../../cli/render/proof.ts";
import { count } from "../../../kernel/text.ts";
import { isSecretStop } from "../../../steps/ship.ts";
import { shippedFields, track } from "./render.ts";

const UNCHECKED = { code: "unchecked", message: "No check covers it, so nothing was run." };

export const terminal: TerminalView = {
  files: ["intake", "plan", "review"],

  heading: (style, { change }) => ({
    ...(change && { track: track(style, change.progress) }),
    facts: [
      change?.lane && `${change.lane} lane`,
      change?.type,
      typeof change?.confidence === "number" && `confidence ${change.confidence.toFixed(1)}`,
      change?.tasks && `${change.tasks.done} of ${count(change.tasks.total, "task")}`,
    ],
  }),

  verdict(style, run, { lead, questions, work, choices, cd }) {
    const { status, reason, change, shipped } = run;
    const proof = change?.proof;
    if (status !== "succeeded") {
      const secret = proof && isSecretStop(reason) ? proofDetails(style, proof) : [];
      return [...lead(), ...questions, ...secret, ...work, ...choices];
    }
    const evidence = proof ? proofSentence(proof) : "";
    if (!shipped) return lead({ evidence });
    const word = change?.merged ? "Merged" : run.actions.includes("resume") ? "Shipped" : "Ready";
    return [...lead({ word, evidence }), ...shippedFields(style, run, shipped, cd)];
  },

  choices(run) {
    const { id, reason, change, question } = run;
    // A bare resume would only be stopped again, and the reason has the ways on.
    if (isSecretStop(reason)) return [{ label: "look", command: `drover change diff ${id}` }];
    const isLight = question?.reason.code === "rework_exhausted" && change?.lane === "light";
    const handOver = { label: "Hand it to a fresh worker", command: `drover resume ${id} --full` };
    return isLight ? [...usualChoices(run), handOver] : null;
  },

  report(run, { section }) {
    const { status, change, shipped } = run;
    if (status !== "succeeded" || !change || !shipped) return null;
    const choices = afterShipping(run);
    if (section === "decisions" && change.proof) return { ...heldWords(change.proof), choices };
    const reason = change.proof?.verdict === "unchecked" ? UNCHECKED : run.reason;
    return { reason, details: change.assumptions.map((it) => `Assumed: ${it}`), choices };
  },
};

/** Drover merges it here, which keeps to its proof. */
function afterShipping({ id, change, actions }: RunView): Choice[] {
  const unchecked = change?.proof?.verdict === "unchecked" ? " --allow-unchecked" : "";
  const isHeld = actions.includes("accept");
  const choices = [
    { label: change?.pr ?? "look", command: `drover change diff ${id}` },
    actions.includes("resume") && {
      label: "take the branch in again",
      command: `drover change continue ${id}`,
    },
    actions.includes("merge") && {
      label: "merge",
      command: `drover change merge ${id}${unchecked}`,
    },
    isHeld && { label: "the findings are fine", command: `drover change accept ${id}` },
    isHeld && { label: "have it put right", command: `drover change revise ${id} "…"` },
  ];
  return choices.filter((it) => it !== false);
}
