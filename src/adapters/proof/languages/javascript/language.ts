import type { Language } from "../language.ts";
import { syntax } from "./syntax.ts";
import { tests } from "./tests.ts";

export const javascript: Language = {
  syntax,
  grammarOf(path) {
    if (/\.[cm]?ts$/.test(path)) return "typescript";
    if (path.endsWith(".tsx")) return "tsx";
    return /\.([cm]?js|jsx)$/.test(path) ? "javascript" : null;
  },
  tests,
};
