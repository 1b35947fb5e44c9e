import type { Language } from "../language.ts";
import { insert } from "../splice.ts";
import { faults } from "./faults.ts";
import { probes } from "./probes.ts";
import { tests } from "./tests.ts";

export const rust: Language = {
  grammarOf: (path) => (path.endsWith(".rs") ? "rust" : null),
  faults,
  probes,
  skip: (test) => insert(test.start, "#[ignore] "),
  tests,
};
