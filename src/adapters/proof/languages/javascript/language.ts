import type { Language } from "../language.ts";
import { insert } from "../splice.ts";
import { faults } from "./faults.ts";
import { probes } from "./probes.ts";
import { tests } from "./tests.ts";

export const javascript: Language = {
  grammarOf(path) {
    if (/\.[cm]?ts$/.test(path)) return "typescript";
    if (path.endsWith(".tsx")) return "tsx";
    return /\.([cm]?js|jsx)$/.test(path) ? "javascript" : null;
  },
  faults,
  probes,
  skip(test) {
    const callee = test.child("function");
    return callee?.type === "identifier" ? insert(callee.end, ".skip") : null;
  },
  tests,
};
