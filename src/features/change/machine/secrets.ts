import type { Reason } from "../../../kernel/errors.ts";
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
  const revise = `drover change revise ${run}`;
  const yours = params.adoption?.head
    ? ` That folds the commits that were not pushed into one, and leaves ${params.adoption.branch} here as it is. To keep them apart, run \`drover change reject ${run}\`, rewrite them and adopt the result.`
    : "";
  const remedy = {
    code: `Have it taken out with \`${revise} "take the secret out"\`.${yours}`,
    history: `The code no longer has it, but the history does. \`${revise}\` makes the commit again without it.${yours}`,
    forge: "The forge has that commit already, so revoke the credential, and then accept it.",
    base: `It is in what the change builds on. Run \`drover change reject ${run}\`, take it out of that commit, and start again.`,
  }[place];
  const others = countFindings(proof?.findings?.filter(({ code }) => code !== "secret_added"));
  const too =
    others > 0 && proof?.verdict === "held"
      ? ` That also accepts the ${count(others, "other finding")} of its proof, which \`drover show ${run}\` lists.`
      : "";
  return {
    code: place === "history" || place === "forge" ? "secret_in_history" : "secret_added",
    message: [
      "It may hold a secret, so this commit goes no further.",
      ...found,
      remedy,
      `If it is no secret, run \`drover change accept ${run} && drover resume ${run}\`.${too}`,
    ].join("\n"),
  };
}
