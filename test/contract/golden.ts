import { join } from "node:path";
import { expect } from "vitest";
import { lines, ROOT, write } from "../support/scratch.ts";

// Each file in `golden` lists, a line each, what a release offered to programs. They are never edited.
// `RECORD_GOLDEN=1` writes those that are missing, and is run on the release's own commit.

/** Nothing that the release offered may have gone. Gains are free. */
export function expectKept(name, offered) {
  const file = join(ROOT, "test/contract/golden", `${name}.txt`);
  if (process.env.RECORD_GOLDEN && lines(file).length === 0)
    write(file, `${[...new Set(offered)].sort().join("\n")}\n`);
  const now = new Set(offered);
  expect(lines(file).length).toBeGreaterThan(0);
  expect(lines(file).filter((line) => !now.has(line))).toEqual([]);
}

/** The path and the type of each value in a document. A null may later become anything. */
export function shapeOf(value, path) {
  if (value === null) return [path];
  if (Array.isArray(value)) return [path, ...value.flatMap((it) => shapeOf(it, `${path}[]`))];
  if (typeof value !== "object") return [path, `${path}: ${typeof value}`];
  return [path, ...Object.entries(value).flatMap(([key, it]) => shapeOf(it, `${path}.${key}`))];
}

/**
 * The same for a JSON Schema. A request also gives a line for each value that it takes, and for each
 * object the fields that it requires, so that no caller has to send more.
 */
export function schemaLines(schema, path, { root = schema, isRequest = false } = {}) {
  const inner = (it, at) => schemaLines(it, at, { root, isRequest });
  if (schema.$ref) {
    const keys = schema.$ref.split("/").slice(1);
    return inner(
      keys.reduce((it, key) => it[key], root),
      path,
    );
  }
  const variants = schema.anyOf ?? schema.oneOf ?? schema.allOf;
  if (variants) return variants.flatMap((it) => inner(it, path));
  const { type, properties, items, additionalProperties: rest, required = [] } = schema;
  const values = schema.enum ?? ("const" in schema ? [schema.const] : []);
  return [
    `${path}: ${type ?? "any"}`,
    ...(isRequest ? values.map((it) => `${path} takes ${it}`) : []),
    ...(isRequest && properties
      ? [`${path} requires ${required.toSorted().join(", ") || "nothing"}`]
      : []),
    ...Object.entries(properties ?? {}).flatMap(([key, it]) => inner(it, `${path}.${key}`)),
    ...(items ? inner(items, `${path}[]`) : []),
    ...(!properties && rest?.type ? inner(rest, `${path}.*`) : []),
  ];
}
