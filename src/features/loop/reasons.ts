import type { NoArguments, OfRun } from "../../kernel/remedy.ts";

declare module "../../kernel/errors.ts" {
  interface Codes {
    loop:
      | "accept_outdated"
      | "authority_unusable"
      | "brief_blocked"
      | "card_raised"
      | "directive_deferred"
      | "edge_collapses"
      | "edge_full"
      | "edge_tampered"
      | "edge_unused"
      | "edits_undone"
      | "gaps_full"
      | "invalid_loop"
      | "left_undone"
      | "loop_pause"
      | "node_collapses"
      | "node_failed"
      | "owner_decision"
      | "red_line"
      | "result_invalid"
      | "round_cap"
      | "round_held"
      | "stall_claimed"
      | "standing_full"
      | "standing_retired"
      | "sweep_failed"
      | "verify_replaced";
  }
}

declare module "../../kernel/remedy.ts" {
  interface Operations {
    start_loop: NoArguments;
    replace_verify: OfRun & { row: string };
  }
}
