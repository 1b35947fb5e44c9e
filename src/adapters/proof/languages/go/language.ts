import type { Language } from "../language.ts";
import { syntax } from "./syntax.ts";
import { tests } from "./tests.ts";

export const go: Language = {
  syntax,
  grammarOf: (path) => (path.endsWith(".go") ? "go" : null),
  tests,
};
