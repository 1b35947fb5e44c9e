import { Document, isCollection, parseDocument, visit, YAMLParseError } from "yaml";
import { plainText } from "../../kernel/markdown.ts";

// YAML as people type and paste it.

/** A no-break space comes with text that was copied from a web page. */
export const plainYaml = (text: string): string => plainText(text).replaceAll("\u00A0", " ");

/** The parser throws where nesting overflows its stack. Here that is one more of the document's errors. */
export function documentOf(text: string, options: Parameters<typeof parseDocument>[1]): Document {
  try {
    return parseDocument(text, options);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    const errors = [new YAMLParseError([0, 0], "IMPOSSIBLE", "It is nested too deeply")];
    return Object.assign(new Document(), { errors });
  }
}

/** Throws for a value that holds itself, which no walk would get to the end of. */
export function finiteValue(document: Document): unknown {
  visit(document, {
    Alias(_key, { source }, around) {
      if (around.some((it) => isCollection(it) && it.anchor === source))
        throw new Error(`*${source} is inside the value that it stands for`);
    },
  });
  return document.toJS();
}

/** The first place where words such as `Fix #12` lose the number, and all after it. */
export function lostNumber(document: Document): { offset: number; message: string } | undefined {
  let found: ReturnType<typeof lostNumber>;
  visit(document, {
    Scalar(_key, { type, value, comment, range }) {
      if (type !== "PLAIN" || typeof value !== "string" || !/^\d/.test(comment ?? "")) return;
      const message = `YAML takes "#${comment?.split("\n")[0]}" for a comment.`;
      found ??= { offset: range?.[0] ?? 0, message };
    },
  });
  return found;
}

export const QUOTE_IT = "Put quotes around the whole text, or a space after the # of a comment.";
