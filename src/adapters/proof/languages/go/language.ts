import type { Language } from "../language.ts";
import { tests } from "./tests.ts";

export const go: Language = {
  grammarOf: (path) => (path.endsWith(".go") ? "go" : null),
  tests,
};
