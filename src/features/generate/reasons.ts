import type { NoArguments } from "../../kernel/remedy.ts";

declare module "../../kernel/errors.ts" {
  interface Codes {
    generate:
      | "block_repeated"
      | "build_edits_undone"
      | "build_failed"
      | "build_fallback"
      | "camel"
      | "checks_loosened"
      | "install_failed"
      | "invalid_folder"
      | "invalid_project_type"
      | "invalid_schema"
      | "pascal"
      | "snake"
      | "template_left_out"
      | "test_rewritten"
      | "toolchain_missing"
      | "unknown_project_type"
      | "wrong_kind";
  }
}

declare module "../../kernel/remedy.ts" {
  interface Operations {
    generate_project: NoArguments;
  }
}
