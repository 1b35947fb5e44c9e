import type { Document } from "yaml";
import { documentOf } from "../../adapters/files/yaml.ts";
import { errorMessage } from "../../kernel/errors.ts";
import { plainText } from "../../kernel/markdown.ts";
import { isRecord } from "../../kernel/record.ts";

export type Fields = Readonly<Record<string, unknown>>;

/** The stages of older shapes that came between intake and apply. */
export const PLANNING_STAGES = ["spec", "specs", "plan", "tasks"];

export const RETIRED_STAGES = [...PLANNING_STAGES, "proposal", "brief", "archive"];

/** As people save it: a no-break space comes with text that was copied from a web page. */
export function fabDocument(text: string): Document {
  const spaced = plainText(text).replace(/:\u00A0/g, ": ");
  return documentOf(spaced, { uniqueKeys: false, logLevel: "error" });
}

/** Its fields, or else what is wrong with it. */
export function fabFields(text: string): Fields | string {
  const document = fabDocument(text);
  try {
    if (document.errors[0]) throw document.errors[0];
    const fields: unknown = document.toJS() ?? {};
    return isRecord(fields) ? fields : "holds no `key: value` lines";
  } catch (error) {
    return `is not valid YAML: ${errorMessage(error).split("\n")[0]?.replace(/:$/, "")}`;
  }
}

export function fieldAt(fields: unknown, ...path: readonly string[]): unknown {
  return path.reduce((it, key) => (isRecord(it) ? it[key] : undefined), fields);
}
