import type { NoArguments } from "../../kernel/remedy.ts";

declare module "../../kernel/errors.ts" {
  interface Codes {
    fleet:
      | "added"
      | "agent_busy"
      | "agent_exited"
      | "all_complete"
      | "ambiguous_pane"
      | "answered"
      | "auto_answered"
      | "auto_defaulted"
      | "auto_picked"
      | "bad_note"
      | "between_ticks"
      | "completion"
      | "judge_unclear"
      | "left_open"
      | "look_failed"
      | "no_pane"
      | "no_tmux"
      | "no_worktree"
      | "not_an_agent"
      | "not_enrolled"
      | "notify_failed"
      | "nudged"
      | "outcome"
      | "pane_busy"
      | "pane_death"
      | "pane_gone"
      | "pane_mismatch"
      | "question_gone"
      | "recheck_failed"
      | "rename_skipped"
      | "review_fail"
      | "send_added"
      | "send_changed"
      | "send_refused"
      | "send_unconfirmed"
      | "sent"
      | "session_unclear"
      | "spawned"
      | "stage_advance"
      | "stuck"
      | "undeterminable"
      | "unknown_change"
      | "unknown_fleet"
      | "unknown_note"
      | "unknown_session"
      | "unknown_watch"
      | "wait_ended"
      | "watch_exists"
      | "watch_failed"
      | "watch_paused"
      | "wrong_change";
  }
}

declare module "../../kernel/remedy.ts" {
  interface Operations {
    detach_operator: NoArguments;
    start_operator: NoArguments;
    get_operator_log: NoArguments;
    map_panes: NoArguments;
    list_pane_questions: NoArguments;
    enrol_pane: { pane: string };
    answer_pane: { pane: string };
    list_notes: NoArguments;
    list_watches: NoArguments;
    update_watch: { name: string; enabled?: true };
  }
}
