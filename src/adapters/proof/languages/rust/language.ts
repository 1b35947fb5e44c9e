import type { Language } from "../language.ts";
import { syntax } from "./syntax.ts";
import { tests } from "./tests.ts";

export const rust: Language = {
  syntax,
  grammarOf: (path) => (path.endsWith(".rs") ? "rust" : null),
  tests,
};
