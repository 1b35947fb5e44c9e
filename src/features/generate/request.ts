import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { hashOf } from "../../adapters/files/store.ts";
import { readUserText } from "../../adapters/files/user-files.ts";
import type { AgentFlags } from "../../app/agents.ts";
import { requireFitting } from "../../app/text-limit.ts";
import { InputError } from "../../kernel/errors.ts";
import { remedy } from "../../kernel/remedy.ts";
import { readSchema, type Schema } from "./handlers/schema.ts";

const MAX_SCHEMA_BYTES = 1024 * 1024;

export interface GenerateRequest extends AgentFlags {
  /** A description, or the path of a schema. It may be empty if `schema` is given. */
  readonly text: string;
  readonly schema?: string | undefined;
  readonly type?: string | undefined;
  readonly noModel?: boolean | undefined;
  readonly key?: string | undefined;
  readonly out?: string | undefined;
}

export interface ProjectRequest {
  readonly description: string | null;
  readonly schema: { readonly text: string; readonly read: Schema } | null;
  /** The same for the same project, whoever is asked for it and wherever it goes. */
  readonly fingerprint: string;
}

export function readRequest(cwd: string, request: GenerateRequest): ProjectRequest {
  const { type, noModel = false, key } = request;
  const text = request.text.trim();
  const namesFile =
    request.schema === undefined &&
    /\.(ya?ml|json)$/i.test(text) &&
    (!/\s/.test(text) || existsSync(resolve(cwd, text)));
  const file = namesFile ? text : request.schema;
  requireFitting(text, "The description");
  const description = namesFile || text === "" ? null : text;
  if (file === undefined && (description === null || noModel)) {
    const message = noModel
      ? "With no model, nothing can read a description. Give the entities in a schema file."
      : 'Say what to build, such as "a library with books and loans", or give a schema file.';
    throw new InputError("empty_request", message, {
      remedies: [
        ...(noModel ? [] : [remedy("Describe it", "generate_project", {})]),
        remedy("Give the entities in a file", "repeat_with", { schema: null }),
      ],
    });
  }
  if (key?.trim() === "")
    throw new InputError("invalid_request", "The key is empty. Give it a value, or leave it out.");
  const schema = file === undefined ? null : loadSchema(resolve(cwd, file), file);
  const parts = JSON.stringify([key, description, schema?.text, type, noModel]);
  return { description, schema, fingerprint: hashOf(parts) };
}

function loadSchema(path: string, file: string): ProjectRequest["schema"] {
  const text = readUserText(path);
  if (text === null)
    throw new InputError("invalid_schema", `There is no file ${path}. Check the schema's path.`);
  if (Buffer.byteLength(text) > MAX_SCHEMA_BYTES)
    throw new InputError("invalid_request", `${file} must be text of at most 1 MB.`);
  const read = readSchema(text, file);
  if (!("problems" in read)) return { text, read };
  throw new InputError(
    "invalid_schema",
    [...read.problems, "Correct that, then try again."].join("\n"),
  );
}
