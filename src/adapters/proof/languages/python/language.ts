import type { Language } from "../language.ts";
import { tests } from "./tests.ts";

export const python: Language = {
  grammarOf: (path) => (path.endsWith(".py") ? "python" : null),
  tests,
};
