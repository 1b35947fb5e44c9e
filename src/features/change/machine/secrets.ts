import type { Reason } from "../../../kernel/errors.ts";
import { remedy } from "../../../kernel/remedy.ts";
import { count } from "../../../kernel/text.ts";
import type { BlobHash } from "../../../steps/context/prompt.ts";
import { countFindings } from "../../../steps/proof.ts";
import type { SecretStop } from "../../../steps/ship.ts";
import type { ChangeDraft } from "./events.ts";
import { currentStage } from "./stages.ts";
import type { ChangeState, Todo } from "./state.ts";
import { holdFor, move } from "./todos.ts";

// What becomes of a change that the gate before a push or a merge has stopped.

/** What has stopped the change's present commit, if anything has. */
export function secretStop({ delivery: { stop }, shipped }: ChangeState): SecretStop | null {
  return stop && stop.commit === shipped?.commit ? stop : null;
}

/** The false alarms that a person has accepted, in it or in the changes that it builds on. */
export function allowedSecrets({ delivery, base }: ChangeState): BlobHash[] {
  const carried = base?.carries?.changes.flatMap(({ allowed = [] }) => allowed) ?? [];
  return [...new Set([...carried, ...delivery.allowed])];
}

/** It parks, and a change that had finished is no longer so. */
export function afterStop(draft: ChangeDraft, stop: SecretStop): Todo[] {
  draft.add({ type: "secrets.found", stop });
  const isOver = currentStage(draft.state.progress) === null;
  return [...(isOver ? [move("reset", "review-pr")] : []), holdFor(stopReason(draft.state, stop))];
}

export function stopReason(
  { run, proof, params }: ChangeState,
  { found, place }: SecretStop,
): Reason {
  const adopted = params.adoption?.head ? params.adoption.branch : null;
  const yours = adopted
    ? ` That folds the commits that were not pushed into one, and leaves ${adopted} here as it is. To keep them apart, reject the change, rewrite them and adopt the result.`
    : "";
  const reject = remedy("Reject the change", "reject_change", { id: run });
  const orReject = adopted ? [reject] : [];
  const { advice, remedies } = {
    code: {
      advice: `Revise the change to have it taken out.${yours}`,
      remedies: [
        remedy("Have it taken out", "revise_change", { id: run, text: "take the secret out" }),
        ...orReject,
      ],
    },
    history: {
      advice: `The code no longer has it, but the history does. Revising makes the commit again without it.${yours}`,
      remedies: [remedy("Make the commit again", "revise_change", { id: run }), ...orReject],
    },
    forge: {
      advice: "The forge has that commit already, so revoke the credential, and then accept it.",
      remedies: [],
    },
    base: {
      advice:
        "It is in what the change builds on. Reject the change, take it out of that commit, and start again.",
      remedies: [reject],
    },
  }[place];
  const others = countFindings(proof?.findings?.filter(({ code }) => code !== "secret_added"));
  const too =
    others > 0 && proof?.verdict === "held"
      ? ` That also accepts the ${count(others, "other finding")} of its proof.`
      : "";
  return {
    code: place === "history" || place === "forge" ? "secret_in_history" : "secret_added",
    message: [
      "It may hold a secret, so this commit goes no further.",
      ...found,
      advice,
      `If it is no secret, accept it and resume.${too}`,
    ].join("\n"),
    remedies: [
      ...remedies,
      ...(too ? [remedy("Read the other findings", "get_run", { id: run })] : []),
      remedy("Accept it and resume", "accept_and_resume", { id: run }),
    ],
  };
}
