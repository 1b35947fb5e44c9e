import type { NoArguments, OfRun } from "../kernel/remedy.ts";

declare module "../kernel/errors.ts" {
  interface Codes {
    steps:
      | "agent_blocked"
      | "already_begun"
      | "already_merged"
      | "budget_spent"
      | "check_cannot_start"
      | "check_failed"
      | "daily_budget_spent"
      | "deadline"
      | "depends_on_unmerged"
      | "empty_request"
      | "held"
      | "hold_inherited"
      | "hook_failed"
      | "invalid_request"
      | "message_rejected"
      | "no_change_needed"
      | "not_shipped"
      | "operator_silent"
      | "output_invalid"
      | "retry_backoff"
      | "sandbox_unavailable"
      | "unknown_branch"
      | "unknown_command"
      | "worker_lost";
  }
}

declare module "../kernel/remedy.ts" {
  interface Operations {
    list_runs: NoArguments;
    get_log: OfRun;
    follow_run: OfRun;
    attach_run: OfRun;
    resume_run: OfRun & { retry?: true; budget?: string; reloadConfig?: true };
    /** It goes on past what stopped it. */
    force_resume: OfRun;
    /** From a process that has it now. */
    take_over_run: OfRun;
    replace_check: OfRun;
    replace_setup: OfRun;
    answer_step: OfRun & { step?: string };
    steer_run: OfRun;
    set_config: { key: string; value: string | null; user?: true };
    /** What was just asked for, again, with these options too. */
    repeat_with: {
      agent?: null;
      base?: string | null;
      check?: null;
      force?: true;
      ignoreUnsupported?: true;
      includeDirty?: true;
      input?: string;
      local?: true;
      mode?: string;
      model?: null;
      out?: null;
      port?: null;
      push?: true;
      rehearse?: false;
      repo?: null;
      schema?: null;
      session?: null;
      step?: null;
      tmuxSocket?: null;
      type?: null;
      user?: true;
      verify?: string;
    };
  }
}
