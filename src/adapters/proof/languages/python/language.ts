import type { Language } from "../language.ts";
import { insert } from "../splice.ts";
import { faults } from "./faults.ts";
import { probes } from "./probes.ts";
import { tests } from "./tests.ts";

export const python: Language = {
  grammarOf: (path) => (path.endsWith(".py") ? "python" : null),
  faults,
  probes,
  skip: (test) => insert((test.child("name") ?? test).start, "_"),
  tests,
};
