import Handlebars from "handlebars";
import { decodeInput } from "../../../adapters/files/text.ts";
import { DroverError, errorMessage } from "../../../kernel/errors.ts";
import { own } from "../../../kernel/record.ts";
import { contextOf } from "./context.ts";
import { inFirstVersion } from "./first-version.ts";
import { clashOf, matching, pathFault } from "./paths.ts";
import type { ProjectFile, ProjectType } from "./project-type.ts";
import type { Schema } from "./schema.ts";

const SUFFIX = /\.hbs$/;
const PER_ENTITY = /\{\{[^}]*\bentity\b/;

const engine = Handlebars.create();

engine.registerHelper({
  json: (value: unknown, { hash }: Handlebars.HelperOptions) =>
    JSON.stringify(value, null, hash.indent),
  list: (values: readonly unknown[]) => values.map((it) => JSON.stringify(it)).join(", "),
  html: (text: string) => Handlebars.escapeExpression(text),
  eq: (a: unknown, b: unknown) => a === b,
  /** Whether any of the items has this property. */
  some: (items: readonly Record<string, unknown>[], key: string) => items.some((it) => it[key]),
  // Handlebars passes its options last.
  any: (...values: unknown[]) => values.slice(0, -1).some(Boolean),
  all: (...values: unknown[]) => values.slice(0, -1).every(Boolean),
  pick(key: string, { hash }: Handlebars.HelperOptions) {
    const picked: unknown = own(hash, key) ?? hash.else;
    if (picked === undefined) throw new Error(`pick has no value for "${key}"`);
    return picked;
  },
});

/** A name that does not exist is an error, and nothing is escaped unless a helper does it. */
const fill = (template: string, context: object): string =>
  engine.compile(template, { noEscape: true, strict: true })(context);

const sourceOf = (base64: string): string =>
  decodeInput(Buffer.from(base64, "base64"), "It").replaceAll("\r\n", "\n");

function inTemplate<T>(type: ProjectType, path: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    const message = `The template ${path} of ${type.name} cannot be used: ${errorMessage(error)}`;
    throw new DroverError("invalid_project_type", message);
  }
}

export function parseTemplates(type: ProjectType): void {
  for (const { path, base64 } of type.templates)
    if (SUFFIX.test(path)) inTemplate(type, path, () => engine.parse(sourceOf(base64)));
}

/**
 * A path that mentions `entity` gives a file for each. Files that may not be packed are left out
 * here, so that what is built is what is packed.
 */
export function renderProject(
  type: ProjectType,
  schema: Schema,
): { files: ProjectFile[]; leftOut: string[] } {
  const given = type.schema_version === 2 ? { schema, lost: null } : inFirstVersion(schema);
  const context = contextOf(given.schema, type.names);
  const files = new Map<string, ProjectFile>();
  const leftOut: string[] = [];
  if (given.lost)
    leftOut.push(`${type.name} does not have \`schema_version: 2\`, so it ignores ${given.lost}.`);
  const isOutput = matching(type.output);
  for (const { path: pattern, base64, executable } of type.templates) {
    const scopes = PER_ENTITY.test(pattern)
      ? context.entities.map((entity) => ({ ...context, entity }))
      : [context];
    for (const scope of scopes) {
      inTemplate(type, pattern, () => {
        const path = fill(pattern.replace(SUFFIX, ""), scope);
        const fault = pathFault(path, isOutput);
        if (fault) return void leftOut.push(`${path} ${fault}.`);
        const clash = files.has(path) ? path : clashOf(path, files.keys());
        if (clash) throw new Error(`it gives ${path}, and another has given ${clash}.`);
        const content = SUFFIX.test(pattern)
          ? Buffer.from(fill(sourceOf(base64), scope))
          : Buffer.from(base64, "base64");
        files.set(path, { path, content, executable });
      });
    }
  }
  return { files: [...files.values()], leftOut };
}
