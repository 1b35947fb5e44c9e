import { go } from "./go/language.ts";
import { javascript } from "./javascript/language.ts";
import type { Language, TestCase } from "./language.ts";
import { parse, type Tree } from "./parse.ts";
import { python } from "./python/language.ts";
import { rust } from "./rust/language.ts";

const LANGUAGES: readonly Language[] = [javascript, python, go, rust];

export interface Code extends Tree {
  readonly language: Language;
}

/** Null for a file in a language that Drover has no parser for. */
export async function readCode(path: string, text: string): Promise<Code | null> {
  for (const language of LANGUAGES) {
    const grammar = language.grammarOf(path);
    if (grammar) return { language, ...(await parse(grammar, text)) };
  }
  return null;
}

/** None for a file that is absent, or in a language with no parser. */
export async function testsIn(path: string, text: string | null): Promise<TestCase[]> {
  const code = text ? await readCode(path, text) : null;
  return code?.language.tests(code.root) ?? [];
}
