import type { NoArguments, OfRun } from "../../kernel/remedy.ts";

declare module "../../kernel/errors.ts" {
  interface Codes {
    queue:
      | "change_slow"
      | "confirm_merge"
      | "confirm_queue"
      | "dependency"
      | "dependency_cycle"
      | "entries_failed"
      | "entries_waiting"
      | "invalid_deadline"
      | "invalid_start"
      | "merge_halted"
      | "mode_fixed"
      | "no_queue"
      | "not_a_queue"
      | "not_listed"
      | "not_skipped"
      | "not_started"
      | "order_only"
      | "proved_in_turn"
      | "queue_busy"
      | "queue_ended"
      | "quota_reached"
      | "rehearsal_failed"
      | "rehearsed"
      | "skipped"
      | "stage_slow"
      | "starts_later"
      | "stopped"
      | "unknown_entry";
  }
}

declare module "../../kernel/remedy.ts" {
  interface Operations {
    get_queue: NoArguments;
    add_to_queue: NoArguments;
    requeue_change: OfRun;
    start_queue: NoArguments;
    start_queue_now: NoArguments;
    lift_quota: NoArguments;
    merge_queue: NoArguments;
    merge_entries: { ids: readonly string[] };
    pause_queue: NoArguments;
    skip_queued_change: { change: string };
    unskip_queued_change: { change: string };
    stop_queue: NoArguments;
  }
}
