import type { Language } from "../language.ts";
import { tests } from "./tests.ts";

export const javascript: Language = {
  grammarOf(path) {
    if (/\.[cm]?ts$/.test(path)) return "typescript";
    if (path.endsWith(".tsx")) return "tsx";
    return /\.([cm]?js|jsx)$/.test(path) ? "javascript" : null;
  },
  tests,
};
