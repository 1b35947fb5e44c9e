import { distance } from "fastest-levenshtein";
import { isMap, isScalar, LineCounter, parse } from "yaml";
import type { z } from "zod";
import { documentOf, finiteValue, plainYaml } from "../../adapters/files/yaml.ts";
import { errorMessage, InputError } from "../../kernel/errors.ts";
import { isRecord } from "../../kernel/record.ts";
import { remedy } from "../../kernel/remedy.ts";
import { configSchema, DEFAULTS, keysAt, schemaAt } from "./schema.ts";
import { merge, type Tree } from "./tree.ts";

/** One source of settings. */
export interface Layer {
  readonly source: string;
  readonly tree: Tree;
}

type Path = readonly PropertyKey[];

/** Reads a config file's text, and reports everything that is wrong with it at once. */
export function fileLayer(file: string, text: string): Layer {
  const lineCounter = new LineCounter();
  const document = documentOf(plainYaml(text), { lineCounter, prettyErrors: false });
  const at = (offset: number): string => `${file}:${lineCounter.linePos(offset).line}`;
  if (document.errors.length > 0) {
    throw invalid(
      document.errors.map(({ pos, message }) => `${at(pos[0])}: not valid YAML: ${message}`),
    );
  }
  let tree: unknown;
  try {
    tree = finiteValue(document) ?? {};
  } catch (error) {
    throw invalid([`${file}: not valid YAML: ${errorMessage(error)}`]);
  }
  if (!isRecord(tree)) throw invalid([`${file}: it must hold lines of the form \`key: value\``]);

  const locate = (path: Path): string => {
    const parent = path.length > 1 ? document.getIn(path.slice(0, -1), true) : document.contents;
    const keys = isMap(parent) ? parent.items.map(({ key }) => key).filter(isScalar) : [];
    const offset = keys.find(({ value }) => String(value) === path.at(-1))?.range?.[0];
    if (offset !== undefined) return at(offset);
    return path.length > 1 ? locate(path.slice(0, -1)) : file;
  };
  return checked({ source: file, tree }, locate);
}

export function checked(layer: Layer, locate: (path: Path) => string = () => layer.source): Layer {
  const parsed = configSchema.safeParse(merge(DEFAULTS, layer.tree));
  if (parsed.success) return layer;
  throw invalid(
    parsed.error.issues.flatMap((issue) =>
      issue.code === "unrecognized_keys"
        ? issue.keys.map((key) => `${locate([...issue.path, key])}: ${unknownKey(issue.path, key)}`)
        : [`${locate(issue.path)}: ${issue.path.join(".")} ${complaint(issue)}`],
    ),
  );
}

function complaint(issue: z.core.$ZodIssue): string {
  if (issue.code === "invalid_value") return `must be one of ${issue.values.join(", ")}`;
  if (issue.code === "invalid_key") return issue.issues[0]?.message ?? "is not a valid name";
  if (issue.message.startsWith("must")) return issue.message;
  if (issue.code !== "invalid_type") return `is invalid (${issue.message})`;
  const keys = keysAt(issue.path);
  return `must be a map${keys.length > 0 ? ` with keys among ${keys.join(", ")}` : ""}`;
}

export function unknownKey(under: Path, key: string): string {
  const known = keysAt(under);
  const near = known.find(
    (name) => distance(name, key.toLowerCase()) <= Math.min(2, name.length / 3),
  );
  const hint = near
    ? `Did you mean "${near}"?`
    : `The keys here are ${known.join(", ") || "none"}.`;
  return `unknown key "${[...under, key].join(".")}". ${hint}`;
}

/** A value typed on a command line or in a variable. Text is taken as it is, not as YAML. */
export function typedValue(path: Path, text: string): unknown {
  const schema = schemaAt(path);
  if (typeof schema?.safeParse(text).data === "string") return text;
  try {
    return parse(text);
  } catch {
    return text;
  }
}

function invalid(problems: readonly string[]): InputError {
  const next = "Correct that, then try again.";
  return new InputError("invalid_config", [...problems, next].join("\n"), {
    remedies: [remedy("List the settings", "list_config", {})],
  });
}
