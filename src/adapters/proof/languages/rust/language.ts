import type { Language } from "../language.ts";
import { tests } from "./tests.ts";

export const rust: Language = {
  grammarOf: (path) => (path.endsWith(".rs") ? "rust" : null),
  tests,
};
