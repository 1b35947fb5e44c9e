import { dirname, join, resolve } from "node:path";
import { closest, distance } from "fastest-levenshtein";
import { type Document, isMap, isNode, isScalar, LineCounter } from "yaml";
import type { z } from "zod";
import { readUserText } from "../../adapters/files/user-files.ts";
import { documentOf, lostNumber, plainYaml, QUOTE_IT } from "../../adapters/files/yaml.ts";
import { findRepository } from "../../adapters/git/repository.ts";
import type { Place } from "../../app/app.ts";
import { type Request, requestOf } from "../../app/trust/approvals.ts";
import { privateReads } from "../../app/trust/reads.ts";
import { errorMessage } from "../../kernel/errors.ts";
import type { Loaded } from "../workflow/handlers/load.ts";
import { InvalidWorkflow } from "../workflow/load.ts";
import { toDefinition } from "./declaration.ts";
import type { Definition } from "./machine/definition.ts";
import { checkLoop, error, type Problem } from "./rules.ts";
import { loopFile } from "./schema.ts";

const MAX_AMBIENT_CHARS = 100_000;

const KEYS =
  "goal rows milestones red_lines owner_only standing context ambient discover nodes edges limits prompt model activation reads writes authority stop rule paths verify evidence rounds rounds_per_fire converge_rounds converge_lines idle_rounds revivals sweep_floor".split(
    " ",
  );

export interface LoadedLoop {
  /** Null if there is an error among the diagnostics. */
  readonly definition: Definition | null;
  readonly diagnostics: Loaded["diagnostics"];
  /** Its commands run as checks do, so only the files that it reads can need approval. */
  readonly requests: readonly Request[];
}

export function requireDefinition({ definition, diagnostics }: LoadedLoop): Definition {
  if (definition) return definition;
  throw new InvalidWorkflow(
    "invalid_loop",
    diagnostics.filter(({ severity }) => severity === "error"),
  );
}

/** Reads a loop file and the files that it names, and reports all that is wrong with them at once. */
export async function loadLoop({ cwd, env }: Place, path: string): Promise<LoadedLoop> {
  const file = resolve(cwd, path);
  const source = readUserText(file);
  const text = plainYaml(source ?? "");
  const lineCounter = new LineCounter();
  const document = documentOf(text, { lineCounter, prettyErrors: false });
  const lines = text.split("\n");
  const placed = (
    { path: _path, ...problem }: Problem,
    offset: number,
  ): LoadedLoop["diagnostics"][number] => {
    const { line, col: column } = lineCounter.linePos(offset);
    return { ...problem, file, line, column, excerpt: lines[line - 1] ?? "" };
  };
  if (source === null) {
    const missing = error("file_missing", [], "There is no such loop file.", "Check the path.");
    return { definition: null, diagnostics: [placed(missing, 0)], requests: [] };
  }
  const notYaml = (message: string): Problem =>
    error(
      "syntax",
      [],
      `This is not valid YAML: ${message}.`,
      "Indent with spaces, and put quotes around a command that holds `: ` or starts with a sign.",
    );
  if (document.errors.length > 0)
    return {
      definition: null,
      diagnostics: document.errors.map(({ message, pos }) => placed(notYaml(message), pos[0])),
      requests: [],
    };
  const lost = lostNumber(document);
  if (lost) {
    const problem = error("syntax", [], lost.message, QUOTE_IT);
    return { definition: null, diagnostics: [placed(problem, lost.offset)], requests: [] };
  }
  let tree: unknown;
  try {
    tree = document.toJS();
  } catch (cause) {
    return {
      definition: null,
      diagnostics: [placed(notYaml(errorMessage(cause)), 0)],
      requests: [],
    };
  }
  const root = (await findRepository(cwd, env))?.root ?? cwd;
  const { definition, problems, files } = declare(tree, { root, dir: dirname(file) });
  const diagnostics = problems.map((it) => placed(it, offsetOf(document, it.path)));
  const requests = requestOf(file, await privateReads(env, file, files));
  return { definition, diagnostics: diagnostics.sort((a, b) => a.line - b.line), requests };
}

/** Ambient files are named from the top of the repository, and prompts from the loop file's folder. */
export function declare(
  tree: unknown,
  from: { root: string; dir: string },
): { definition: Definition | null; problems: Problem[]; files: string[] } {
  const parsed = loopFile.safeParse(tree);
  if (!parsed.success)
    return { definition: null, problems: parsed.error.issues.flatMap(fromIssue), files: [] };
  const plain = toDefinition(parsed.data);
  const problems = checkLoop(parsed.data, plain);
  const files: string[] = [];
  const read = (file: string, path: Problem["path"]): string => {
    files.push(file);
    const text = readUserText(file);
    if (text === null)
      problems.push(error("file_missing", path, `There is no file ${file}.`, "Correct the path."));
    else if (text.length > MAX_AMBIENT_CHARS)
      problems.push(
        error(
          "file_too_large",
          path,
          `${file} is too large to be in every prompt.`,
          "Name it under `context`, to be read when it is needed.",
        ),
      );
    return text?.trim() ?? "";
  };
  const ambient: string[] = [];
  for (const [at, name] of (parsed.data.ambient ?? []).entries())
    ambient.push(`${name}:\n\n${read(join(from.root, name), ["ambient", at])}`);
  const nodes = { ...plain.nodes };
  for (const [name, node] of Object.entries(nodes)) {
    if (typeof node.prompt !== "string" || !/^\S+\.md$/.test(node.prompt)) continue;
    nodes[name] = {
      ...node,
      prompt: read(resolve(from.dir, node.prompt), ["nodes", name, "prompt"]),
    };
  }
  const failed = problems.some(({ severity }) => severity === "error");
  return { definition: failed ? null : { ...plain, ambient, nodes }, problems, files };
}

function fromIssue(issue: z.core.$ZodIssue): Problem[] {
  const { path } = issue;
  const manual = "docs/loops.md lists every field.";
  if (issue.code === "unrecognized_keys") {
    return issue.keys.map((key) => {
      const near = closest(key.toLowerCase(), KEYS);
      const fix =
        near !== key && distance(near, key.toLowerCase()) <= 2 ? `Did you mean "${near}"?` : manual;
      return error(
        "unknown_key",
        [...path, key],
        `There is no key "${[...path, key].join(".")}".`,
        fix,
      );
    });
  }
  const message = issue.code === "invalid_key" ? (issue.issues[0]?.message ?? "") : issue.message;
  const complaint = message.startsWith("must") ? message : `is invalid (${message})`;
  return [error("invalid_value", path, `${path.join(".") || "A loop"} ${complaint}.`, manual)];
}

/** Where the key at a path stands, or else the nearest above it. */
function offsetOf(document: Document, path: Problem["path"]): number {
  if (path.length === 0) return 0;
  const parent = path.length > 1 ? document.getIn(path.slice(0, -1), true) : document.contents;
  const found = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === path.at(-1))?.key
    : document.getIn(path, true);
  return (isNode(found) ? found.range?.[0] : undefined) ?? offsetOf(document, path.slice(0, -1));
}
