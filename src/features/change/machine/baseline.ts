import { noted } from "../../../kernel/common-events.ts";
import type { Reason } from "../../../kernel/errors.ts";
import { type Remedy, remedy } from "../../../kernel/remedy.ts";
import { RELOAD_CONFIG } from "../../../steps/actions.ts";
import {
  describeFailingBase,
  describeProof,
  describeUncopied,
  type Proof,
} from "../../../steps/proof.ts";
import type { ChangeDraft } from "./events.ts";
import type { ChangeState, Todo } from "./state.ts";
import { holdFor } from "./todos.ts";

// What a change makes of its check's run on the base.

export function baselineStep(proof: Proof): { outcome: string; summary: string } {
  const outcome = proof.failure ? "failed" : "succeeded";
  return { outcome, summary: `${describeProof(proof)} before any change` };
}

export function judgeBaseline(draft: ChangeDraft, proof: Proof): Todo[] {
  const reason = draft.state.settings.force ? null : unusableCheck(draft.state, proof);
  if (reason) return [holdFor(reason)];
  draft.add({ type: "baseline.taken", proof });
  const [empty] = proof.findings ?? [];
  if (empty) draft.add(noted(empty.code, `${empty.message} A change must add one to be proven.`));
  else if (proof.failure) draft.add(noted("base_failing", describeFailingBase(proof)));
  return [];
}

/** Why no more should be spent on a change that is to be judged by this check. */
function unusableCheck({ run, params, facts }: ChangeState, proof: Proof): Reason | null {
  const { failure, uncopied, missesTests, findings } = proof;
  const env = uncopied && describeUncopied(uncopied, params.furnishing);
  const spent = facts.intake ? "went past the intake" : "was called";
  const said = `so no agent ${spent}: ${describeProof(proof)}.\n${failure?.lastLines}${env ? `\n${env.message}` : ""}`;
  const another = remedy("Name another check", "replace_check", { id: run });
  const goOn = (label: string): Remedy => remedy(label, "force_resume", { id: run });
  if (failure?.couldNotStart) {
    return {
      code: "check_cannot_start",
      message: `The check cannot be run on the base, ${said}\nPut that right and resume, or name another check.`,
      remedies: [
        ...(env ? env.remedies : [RELOAD_CONFIG]),
        another,
        goOn("Go on, if this change is what fixes it"),
      ],
    };
  }
  if (env) {
    return {
      code: "env_not_copied",
      message: `The check fails on the base, ${said}`,
      remedies: [...env.remedies, goOn("Go on without it")],
    };
  }
  if (!missesTests) return null;
  return {
    code: "no_tests",
    message: `No agent ${spent}: ${findings?.[0]?.message} The project has tests, so name a check that runs them.`,
    remedies: [another, goOn("Go on, if this change adds the tests that it runs")],
  };
}
