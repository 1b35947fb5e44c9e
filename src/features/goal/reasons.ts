import type { OfRun } from "../../kernel/remedy.ts";

declare module "../../kernel/errors.ts" {
  interface Codes {
    goal: "confirm_plan" | "goal_unmet" | "invalid_plan" | "plan_not_open" | "unnamed_repo";
  }
}

declare module "../../kernel/remedy.ts" {
  interface Operations {
    edit_plan: OfRun;
  }
}
