import type { OfRun } from "../../kernel/remedy.ts";

declare module "../../kernel/errors.ts" {
  interface Codes {
    workflow:
      | "branch_chosen"
      | "branch_conflict"
      | "branch_failed"
      | "branches_unmerged"
      | "cannot_fork"
      | "fallback_unavailable"
      | "fork_reentered"
      | "forked"
      | "gate_defaulted"
      | "goal_gate"
      | "hook_blocked"
      | "human_gate"
      | "invalid_workflow"
      | "missing_input"
      | "no_check"
      | "no_route"
      | "output_redacted"
      | "program_missing"
      | "provider_substituted"
      | "repeated_failure"
      | "retrying"
      | "sandbox_fallback"
      | "script_interrupted"
      | "setting_ignored"
      | "steered"
      | "step_failed"
      | "unsupported_setting"
      | "visit_limit"
      | "wait";
  }
}

declare module "../../kernel/remedy.ts" {
  interface Operations {
    fork_run: OfRun;
  }
}
