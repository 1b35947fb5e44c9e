import { closest, distance } from "fastest-levenshtein";
import { parseDuration } from "../../../kernel/duration.ts";
import { isRecord, own } from "../../../kernel/record.ts";
import type { Report } from "../dot/diagnostics.ts";
import { HOOK_EVENTS, TOOL_EVENTS } from "../machine/hooks.ts";
import { type Layer, type Path, table, tables } from "./layer.ts";

/** What a value must be. */
type Leaf = readonly [what: string, fits: (value: unknown) => boolean];

/** `*` stands for any name, and `[]` for each entry of a list. */
interface Table {
  readonly [key: string]: Table | Leaf;
}

const isText = (it: unknown): it is string => typeof it === "string";
const isWords = (it: unknown): boolean => Array.isArray(it) && it.every(isText);
const oneOf = (...words: readonly string[]): Leaf => [
  `one of ${words.join(", ")}`,
  (it) => words.some((word) => word === it),
];

const ANY: Leaf = ["anything", () => true];
/** Fabro's own, for what Drover does not do. A run is the same run without them. */
const INERT: Leaf = ["anything", () => true];
const TEXT: Leaf = ["text in quotes", isText];
const FLAG: Leaf = ["true or false", (it) => typeof it === "boolean"];
const TABLE: Leaf = ["a table", isRecord];
const TIME: Leaf = ['a time such as "90s" or "5m"', (it) => Boolean(parseDuration(String(it)))];
const ADDRESS: Leaf = [
  "an http or https address",
  (it) => /^(https?:\/\/\S|\{\{)/.test(String(it)),
];
const named = (what: string, name: RegExp): Leaf => [
  `a table of ${what}, each with a plain name and a single value`,
  (it) =>
    isRecord(it) &&
    Object.entries(it).every(([key, value]) => name.test(key) && typeof value !== "object"),
];
const ENV = named("variables", /^[A-Za-z_]\w*$/);
const HEADERS = named("headers", /^[\w-]+$/);
const GOAL: Leaf = [
  'text, or { file = "…" }',
  (it) => isText(it) || (isRecord(it) && isText(it.file)),
];
const FALLBACKS: Leaf = [
  "a list of models, or a table of such lists",
  (it) => isWords(it) || (isRecord(it) && Object.values(it).every(isWords)),
];
const all = (leaf: Leaf, names: string): Table =>
  Object.fromEntries(names.split(" ").map((name) => [name, leaf]));

const PROGRAM: Table = {
  script: TEXT,
  command: ["a list of words", (it) => isText(it) || isWords(it)],
};
const SANDBOX: Table = { provider: TEXT, env: ENV, "*": ANY };
const HOOKS: Table = {
  "[]": {
    ...PROGRAM,
    ...all(TEXT, "id name matcher prompt model"),
    ...all(ANY, "type agent sandbox allowed_env_vars"),
    event: oneOf(...HOOK_EVENTS, ...TOOL_EVENTS),
    blocking: FLAG,
    timeout: TIME,
    timeout_ms: ["a number above 0", (it) => typeof it === "number" && it > 0],
    url: ADDRESS,
    headers: HEADERS,
    tls: oneOf("verify", "no_verify", "off"),
    max_tool_rounds: INERT,
  },
};

const KEYS: Table = {
  ...all(ANY, "_version version name description inputs"),
  ...all(INERT, "project cli server assets outputs defaults"),
  workflow: { graph: TEXT, ...all(ANY, "name description metadata") },
  environments: { "*": SANDBOX },
  run: {
    ...all(INERT, "artifacts checkpoint clone run_branch meta_branch git scm"),
    ...all(INERT, "notifications interviews integrations"),
    goal: GOAL,
    working_dir: TEXT,
    metadata: ANY,
    inputs: TABLE,
    execution: { mode: oneOf("normal", "dry_run"), approval: oneOf("prompt", "auto") },
    model: {
      ...all(TEXT, "name provider"),
      controls: { reasoning_effort: TEXT, speed: oneOf("standard", "fast") },
      fallbacks: FALLBACKS,
    },
    prepare: { steps: { "[]": { ...PROGRAM, env: ENV } }, timeout: TIME },
    environment: { ...SANDBOX, id: TEXT },
    sandbox: SANDBOX,
    pull_request: { enabled: FLAG, "*": ANY },
    agent: {
      fabro_tools: INERT,
      mcps: {
        "*": {
          ...PROGRAM,
          ...all(INERT, "startup_timeout tool_timeout"),
          ...{ type: TEXT, enabled: FLAG, port: ANY, env: ENV, url: ADDRESS, headers: HEADERS },
        },
      },
    },
    hooks: HOOKS,
  },
  // The rest are older spellings.
  graph: TEXT,
  goal: GOAL,
  vars: TABLE,
  llm: all(TEXT, "model provider"),
  sandbox: SANDBOX,
  hooks: HOOKS,
};

/** What a repository sets freely. None of it runs outside the sandbox, or reaches an agent's process. */
const FREE = new RegExp(
  `^(${[
    "_?version|name|description|inputs|workflow|graph|goal|vars|llm",
    String.raw`run\.(goal|working_dir|metadata|inputs|model|prepare|pull_request|execution\.mode)`,
    String.raw`(run\.environment|run\.sandbox|sandbox|environments\.[^.]*)\.(?!env$)[^.]*`,
  ].join("|")})$`,
);

/** The settings that take effect only once the user has approved them. A new one is among them. */
export function wideningIn(layer: Layer): [Path, unknown][] {
  function visit(value: unknown, shape: Table | Leaf, path: Path): [Path, unknown][] {
    const name = path.map((key) => key.replaceAll(".", "_")).join(".");
    if (shape === INERT || FREE.test(name)) return [];
    if (name === "run.execution.approval" && value === "prompt") return [];
    if (shape === HOOKS) {
      // The hooks of tool calls run beside the agent. Others run in the sandbox, or ask a model.
      const open = tables(value).filter(
        (it) => it.url || TOOL_EVENTS.some((on) => on === it.event),
      );
      return open.length > 0 ? [[path, open]] : [];
    }
    if (isLeaf(shape)) return [[path, value]];
    return Object.entries(table(value)).flatMap(([key, inner]) => {
      const known = own(shape, key) ?? shape["*"];
      return known ? visit(inner, known, [...path, key]) : [];
    });
  }
  return visit(layer.root, KEYS, []);
}

const isLeaf = (shape: Table | Leaf): shape is Leaf => Array.isArray(shape);

/** Reports each key that is unknown, does nothing here, or has the wrong kind of value. */
export function checkKeys(layer: Layer, report: Report): void {
  function check(value: unknown, shape: Table | Leaf, path: Path): void {
    const [name, at] = [path.filter((key) => !/^\d+$/.test(key)).join("."), layer.at(path)];
    const misfit = (what: string): void =>
      report.error("setting_value", at, `${name} has the wrong kind of value.`, `Make it ${what}.`);
    if (shape === INERT)
      return report.warn(
        "inert_setting",
        at,
        `${name} does nothing in Drover.`,
        "You can remove it.",
      );
    if (isLeaf(shape)) return shape[1](value) ? undefined : misfit(shape[0]);
    const entry = shape["[]"];
    if (entry && !Array.isArray(value)) return misfit(`a list of tables, each under [[${name}]]`);
    if (!entry && !isRecord(value)) return misfit("a table");

    for (const [key, inner] of Object.entries(value as object)) {
      const known = entry ?? own(shape, key) ?? shape["*"];
      if (known) check(inner, known, [...path, key]);
      else {
        const near = closest(key.toLowerCase(), Object.keys(shape));
        report.warn(
          "unknown_setting",
          layer.at([...path, key]),
          `${[name, key].filter(Boolean).join(".")} is no setting, so it is ignored.`,
          distance(key.toLowerCase(), near) <= 2
            ? `Did you mean ${near}?`
            : "Correct it, or remove it.",
        );
      }
    }
  }
  check(layer.root, KEYS, []);
}
