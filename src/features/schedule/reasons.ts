import type { NoArguments } from "../../kernel/remedy.ts";

declare module "../../kernel/errors.ts" {
  interface Codes {
    schedule:
      | "bad_schedule"
      | "invalid_cron"
      | "invalid_time_zone"
      | "keeps_failing"
      | "last_unmerged"
      | "schedule_exists"
      | "scheduled"
      | "superseded"
      | "unknown_schedule";
  }
}

declare module "../../kernel/remedy.ts" {
  interface Operations {
    list_schedules: NoArguments;
    remove_schedule: { name: string };
  }
}
