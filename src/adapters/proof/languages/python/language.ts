import type { Language } from "../language.ts";
import { syntax } from "./syntax.ts";
import { tests } from "./tests.ts";

export const python: Language = {
  syntax,
  grammarOf: (path) => (path.endsWith(".py") ? "python" : null),
  tests,
};
