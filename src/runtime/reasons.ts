export {};

declare module "../kernel/errors.ts" {
  interface Codes {
    runtime:
      | "child_waiting"
      | "journal_busy"
      | "journal_damaged"
      | "journal_too_new"
      | "journal_unwritable"
      | "no_worker"
      | "owner_silent"
      | "resource_busy"
      | "run_damaged"
      | "run_owned"
      | "run_taken_over"
      | "run_too_new"
      | "unknown_run"
      | "worker_failed"
      | "workers_busy";
  }
}
