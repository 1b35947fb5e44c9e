import { LineCounter } from "yaml";
import { z } from "zod";
import { documentOf, plainYaml } from "../../adapters/files/yaml.ts";
import { word, words } from "../../app/config/values.ts";
import { errorMessage, InputError } from "../../kernel/errors.ts";
import { ERROR_FORMATS } from "./handlers/errors.ts";

const within = word.refine(
  (path) => !path.startsWith("/") && !path.split("/").includes(".."),
  "must be a path inside the project",
);

const atHome = z
  .array(word.refine((path) => path.startsWith("~/"), "must start with ~/"))
  .default([]);

const step = z.strictObject({
  name: word,
  dir: within.default(""),
  run: word,
  fallback: word.optional(),
  advice: word.default(""),
  installs: words.optional(),
  reads: atHome,
  expect: word.optional(),
  errors: z.enum(ERROR_FORMATS).default("lines"),
});

const manifest = z.strictObject({
  schema_version: z.literal([1, 2], "must be 1 or 2").default(1),
  include: z.record(within, word).default({}),
  names: z
    .strictObject({
      json: z.enum(["snake", "camel"]).default("snake"),
      code: z.enum(["snake", "camel", "pascal"]).default("snake"),
      reserved: z.union([words, word.transform((text) => text.trim().split(/\s+/))]).default([]),
    })
    .prefault({}),
  requires: z
    .array(z.strictObject({ name: word, run: word, install: word.default("") }))
    .default([]),
  env: z.record(z.string(), word).default({}),
  caches: atHome,
  build: z
    .array(step, "must be a list of steps")
    .min(1, "must have a step, or nothing would be checked"),
  output: words.default([]),
  protected: words.default([]),
  samples: words.default([]),
  show: words.default(["**"]),
  guidance: word.default(""),
});

/** Reads a `project-type.yaml`, and reports everything that is wrong with it at once. */
export function readManifest(file: string, text: string): z.output<typeof manifest> {
  const lineCounter = new LineCounter();
  const source = plainYaml(text);
  const document = documentOf(source, { lineCounter, prettyErrors: false });
  const at = (offset = 0): string => `${file}:${lineCounter.linePos(offset).line}`;
  const invalid = (problems: readonly string[]): InputError =>
    new InputError(
      "invalid_project_type",
      [...problems, "Correct that, then try again."].join("\n"),
    );
  if (document.errors.length > 0)
    throw invalid(document.errors.map(({ pos, message }) => `${at(pos[0])}: ${message}`));

  let tree: unknown;
  try {
    tree = document.toJS({ reviver: (_, value) => value ?? undefined });
  } catch (error) {
    throw invalid([`${file}: ${errorMessage(error)}`]);
  }
  const parsed = manifest.safeParse(tree ?? {});
  if (parsed.success) return parsed.data;
  const locate = (path: readonly PropertyKey[]): string => {
    const node = document.getIn(path, true) as { range?: [number] } | undefined;
    return node?.range || path.length === 0 ? at(node?.range?.[0]) : locate(path.slice(0, -1));
  };
  throw invalid(
    parsed.error.issues.map((issue) => {
      const path = [
        ...issue.path,
        ...(issue.code === "unrecognized_keys" ? issue.keys.slice(0, 1) : []),
      ];
      return `${locate(path)}: ${path.join(".")}: ${issue.message}`;
    }),
  );
}
