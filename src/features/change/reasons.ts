import type { NoArguments, OfRun } from "../../kernel/remedy.ts";
import type { MergeMethod } from "../../steps/forge.ts";
import type { Stage } from "./machine/stages.ts";

declare module "../../kernel/errors.ts" {
  interface Codes {
    change:
      | "already_a_change"
      | "already_in_base"
      | "malformed_message"
      | "missing_message"
      | "revise_declined"
      | "assumptions_unscored"
      | "awaiting_baseline"
      | "awaiting_ci"
      | "awaiting_merge_queue"
      | "awaiting_review"
      | "base_commits_pushed"
      | "base_failing"
      | "base_moving"
      | "base_not_pushed"
      | "branch_deleted"
      | "branch_diverged"
      | "branch_kept"
      | "busy"
      | "change_finished"
      | "change_unfinished"
      | "changes_requested"
      | "ci_absent"
      | "ci_failed"
      | "ci_pending"
      | "ci_start"
      | "comment_gone"
      | "comments_ignored"
      | "comments_unanswered"
      | "commit_failed"
      | "commit_rejected"
      | "commit_timeout"
      | "commits_taken_in"
      | "conflict_resolved"
      | "conflicts_left"
      | "cycle_granted"
      | "default_branch"
      | "detached_head"
      | "edited_after_review"
      | "empty_diff"
      | "empty_feedback"
      | "env_not_copied"
      | "folder_exists"
      | "folder_linked"
      | "forge_trouble"
      | "gaps_unanswered"
      | "hook_rewrote"
      | "index_hand_written"
      | "intake_review"
      | "invalid_attachment"
      | "invalid_transition"
      | "lane_fixed"
      | "leftover_files"
      | "low_confidence"
      | "malformed_choice"
      | "malformed_intake"
      | "malformed_memory"
      | "malformed_plan"
      | "malformed_result"
      | "malformed_triage"
      | "merge_blocked"
      | "invalid_lesson"
      | "lessons_damaged"
      | "too_many_lessons"
      | "unknown_lesson"
      | "merge_conflict"
      | "merge_dequeued"
      | "merge_dropped"
      | "merged"
      | "merged_first"
      | "merged_unproved"
      | "missing_intake"
      | "missing_plan"
      | "needs_maintainer"
      | "not_stacked"
      | "opened_in_fork"
      | "missing_result"
      | "missing_triage"
      | "moved_by_hand"
      | "no_active_change"
      | "no_change"
      | "no_folder"
      | "no_git_identity"
      | "no_target"
      | "not_at_intake"
      | "not_held"
      | "not_queued"
      | "not_taken_over"
      | "plan_not_revised"
      | "pr_merged"
      | "proof_held"
      | "proof_unchecked"
      | "proof_untested"
      | "queued"
      | "rebase_failed"
      | "rejected"
      | "review_not_requested"
      | "review_timeout"
      | "rework_exhausted"
      | "secret_accepted"
      | "secret_in_history"
      | "signing_failed"
      | "signing_timeout"
      | "stacked"
      | "status_unreadable"
      | "stopped_at_stage"
      | "submodule_edited"
      | "tasks_dropped"
      | "tasks_unfinished"
      | "threads_left_open"
      | "unknown_item"
      | "wrong_branch";
  }
}

declare module "../../kernel/remedy.ts" {
  interface Operations {
    list_changes: NoArguments;
    switch_change: NoArguments;
    adopt_branch: NoArguments;
    continue_change: OfRun & { local?: true };
    refresh_change: OfRun;
    finish_stage: OfRun & { stage: Stage };
    get_diff: OfRun;
    accept_change: OfRun;
    accept_and_resume: OfRun;
    revise_change: OfRun & { text?: string | null };
    reject_change: OfRun;
    push_change: OfRun;
    merge_change: OfRun & { method?: MergeMethod; allowUnchecked?: true; accept?: true };
    archive_change: OfRun;
    list_lessons: NoArguments;
    keep_lesson: { lesson: string; repo: string };
    drop_lesson: { lesson: string; repo: string };
    list_backlog: NoArguments;
    add_to_backlog: NoArguments;
  }
}
