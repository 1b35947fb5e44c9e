import type { Language } from "../language.ts";
import { insert } from "../splice.ts";
import { faults } from "./faults.ts";
import { probes } from "./probes.ts";
import { tests } from "./tests.ts";

export const go: Language = {
  grammarOf: (path) => (path.endsWith(".go") ? "go" : null),
  faults,
  probes,
  skip: (test) => insert((test.child("name") ?? test).start, "_"),
  tests,
};
