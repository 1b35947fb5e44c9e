import { existsSync, readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";

// Keeps the source to its layers, free of import cycles, each kind of run to its own folder, what
// depends on the operating system to one, and commands and flags out of the messages that other interfaces show.
// Usage: check-layers.js [SOURCE_DIR]

/** @type {Record<string, readonly string[]>} What each top folder may import, besides itself. */
const LAYERS = {
  kernel: [],
  steps: ["kernel"],
  runtime: ["kernel", "steps", "adapters"],
  adapters: ["kernel", "steps"],
  app: ["kernel", "steps", "runtime", "adapters"],
  operations: ["kernel", "steps", "adapters", "app", "features", "client"],
  features: ["kernel", "steps", "runtime", "adapters", "app", "operations", "cli"],
  server: ["kernel", "steps", "runtime", "adapters", "app", "operations", "client"],
  cli: ["kernel", "steps", "runtime", "adapters", "app", "operations", "features", "server"],
  // These two run in a browser.
  client: [],
  web: ["client"],
};

/** @type {Record<string, readonly string[]>} The other features that each may use. */
const BUILDS_ON = {
  fleet: ["change", "queue", "schedule"],
  schedule: ["change"],
  queue: ["change", "proof", "fleet", "goal"],
  goal: ["change", "queue"],
  proof: ["change"],
  loop: ["change", "workflow"],
  workflow: ["change", "loop"],
};

/**
 * Code outside `features` has the list of kinds, and reaches each through its `RunKind`.
 * @type {readonly (readonly [RegExp, RegExp])[]} The exceptions: who, and what in `features` it may import.
 */
const REACHES_IN = [
  // The config and the flags take the names of a change's stages and of a queue's modes.
  [/^(app\/config\/|cli\/program\/parts\.ts)/, /^(change|queue)\/machine\//],
  // The demos script one run of each kind.
  [/^(app\/demo\/|cli\/commands\/demo)/, /./],
  // The fleet relays the questions of any run's pane, and sends any run's notifications.
  [/^(cli\/(attend|socket)|operations\/overview)\.ts/, /^fleet\//],
  // `doctor --rehearse` starts a proof.
  [/^cli\/commands\/setup\.ts/, /^proof\/rehearse\.ts/],
];

/** A kind's part of the API's schemas. It goes into the client, so it is held to that layer. */
const KIND_SCHEMAS = /^features\/\w+\/json\.ts$/;

const PURE = /^(kernel|steps|features\/\w+\/(machine|dot))\//;

/** A feature's files that belong to an interface, and so may use it. */
const OF_INTERFACE = /^features\/(\w+\.ts|\w+\/(cli\/|kind\.ts|operations(\.ts|\/)))/;

/** The command line's own folders. Only they may name a command or a flag. */
const OF_TERMINAL = /^(cli|features\/\w+\/cli)\//;

/** Drover writes this file into a repository, for a person who edits it by hand. */
const WRITES_CONFIG = "app/init.ts";

/** Their text leaves Drover for a reader who has only a terminal, so they have remedies worded for one. */
const WRITES_FOR_TERMINAL = [
  "features/change/shipped-commands.ts",
  "features/fleet/handlers.ts",
  "features/fleet/operator/operator.ts",
];

const COMMAND = /(?<![\w./-])drover [a-z$][\w-]*/;

/** A flag among words or in backticks. One that is a string by itself is an argument for a program. */
const FLAG =
  /(?<=\w[,.:;]? |\\`|[ (]`(?=[^`]*`[ .,)]+\w))--[a-z][\w-]*|(?<=["'`])--[a-z][\w-]*(?= (\$\{[^}]*\}:? )?[a-z]+\b)/;

/** A command of another program, up to its end. Its flags are its own. */
const OTHER_COMMAND =
  /\b(git|gh|glab|diff|node|np[mx]|pnpm|yarn|bun|deno|uv|cargo|mount|systemctl) [^`"\n]*/g;

/** Linear-time regular expressions, in plain JavaScript that touches nothing. */
const PURE_PACKAGE = "re2js";

const IMPORT = /(?:^import|\sfrom) "([^"]+)";$|\bimport\(\s*"([^"]+)"/gm;
const IMPURE = /\b(Date\.now|new Date\(\)|Math\.random|process\.\w+|setTimeout|fetch\()/;

/** What differs between Linux and macOS is asked of `Platform`, so that either side can be tested on both. */
const OF_PLATFORM = /^adapters\/platform\//;
const PLATFORM_TEST =
  /\b(process|os)\.platform\b|\bplatform\b.* from "node:\w+"|["'`]\/proc\/[$\w]/;

const dir = process.argv[2] ?? "src";
/** @param {string} root */
const sourceFiles = (root) =>
  readdirSync(root, { recursive: true, encoding: "utf8" }).filter((it) => /\.tsx?$/.test(it));
const files = sourceFiles(dir);
const sources = new Map(files.map((path) => [path, readFileSync(posix.join(dir, path), "utf8")]));

/** @param {string} path */
const featureOf = (path) => /^features\/(\w+)\//.exec(path)?.[1];

/** @param {string} path */
function importsOf(path) {
  return [...(sources.get(path) ?? "").matchAll(IMPORT)]
    .map(([, named, lazy]) => named ?? lazy ?? "")
    .map((name) => ({
      name,
      file: name.startsWith(".") ? posix.join(posix.dirname(path), name) : null,
    }));
}

/**
 * @param {string} from
 * @param {string} to
 */
function mayImport(from, to) {
  const [[layer = ""], [other = ""]] = [from.split("/"), to.split("/")];
  const [feature, used] = [featureOf(from), featureOf(to)];
  if (PURE.test(from) && (!PURE.test(to) || (used && !feature))) return false;
  if (KIND_SCHEMAS.test(from)) return other === "client";
  if (KIND_SCHEMAS.test(to)) return layer === "client";
  if (feature && used && used !== feature) return BUILDS_ON[feature]?.includes(used) ?? false;
  if (to === "cli/render/commands.ts" && WRITES_FOR_TERMINAL.includes(from)) return true;
  if (used && other !== layer)
    return REACHES_IN.some(
      ([who, what]) => who.test(from) && what.test(to.slice(other.length + 1)),
    );
  if (feature && ["cli", "operations"].includes(other)) return OF_INTERFACE.test(from);
  return other === layer || (LAYERS[layer]?.includes(other) ?? false);
}

/**
 * Where code outside a kind's folder tests for that kind, or casts its state.
 * @param {string} path
 * @param {string} code
 */
function trespasses(path, code) {
  const kinds = [...new Set(files.flatMap((it) => featureOf(it) ?? []))];
  return kinds.flatMap((kind) => {
    const type = `${kind.charAt(0).toUpperCase()}${kind.slice(1)}(State|Outline)`;
    // Inside a feature, a bare `kind` may be that of one of its own things, such as a graph's node.
    const whose = `\\b(run|record|listing|card)\\.|\\)\\.${featureOf(path) ? "" : "|[ (]"}`;
    const tested = `(${whose})kind [!=]== "${kind}"`;
    const found =
      kind !== featureOf(path) && new RegExp(`${tested}|\\bas [\\w<]*\\b${type}`).exec(code)?.[0];
    return found ? [`must leave to features/${kind}: \`${found.trim()}\``] : [];
  });
}

/**
 * Where a message names one of Drover's commands or flags, which only a terminal can use.
 * @param {string} source
 */
function commandsIn(source) {
  return (
    source
      .split("\n")
      // Comments and patterns are no messages.
      .filter((line) => !/^\s*[/*]/.test(line))
      .flatMap(
        (line) => COMMAND.exec(line)?.[0] ?? FLAG.exec(line.replace(OTHER_COMMAND, ""))?.[0] ?? [],
      )
      .map((it) => `must give as a remedy: ${it}`)
  );
}

/** @param {string} path */
function problemsIn(path) {
  if (!Object.hasOwn(LAYERS, path.split("/")[0] ?? "")) return ["is in no layer"];
  const code = (sources.get(path) ?? "").replace(/\/\*.*?\*\/|\/\/[^\n]*/gs, "");
  const isPure = PURE.test(path);
  const impurity = isPure && IMPURE.exec(code)?.[0];
  const imports = importsOf(path).flatMap(({ name, file }) => {
    if (file) return mayImport(path, file) ? [] : [`may not import ${file}`];
    return isPure && name !== PURE_PACKAGE ? [`is pure, and imports ${name}`] : [];
  });
  // The dashboard has only a run's JSON to go by.
  const kinds = path.startsWith("web/") ? [] : trespasses(path, code);
  const branch = !OF_PLATFORM.test(path) && PLATFORM_TEST.exec(code)?.[0];
  const mayNameCommands = OF_TERMINAL.test(path) || path === WRITES_CONFIG;
  return [
    ...(impurity ? [`is pure, and uses ${impurity}`] : []),
    ...imports,
    ...kinds,
    ...(branch ? [`must leave to adapters/platform: ${branch}`] : []),
    ...(mayNameCommands ? [] : commandsIn(sources.get(path) ?? "")),
  ];
}

/** Imports of types and lazy imports count too. */
function cycles() {
  const done = new Set();
  /** @type {(path: string, trail: readonly string[]) => string[]} */
  const walk = (path, trail) => {
    if (trail.includes(path))
      return [
        `${path} is in a cycle: ${[...trail.slice(trail.indexOf(path) + 1), path].join(" > ")}`,
      ];
    if (done.has(path)) return [];
    const found = importsOf(path).flatMap(({ file }) => (file ? walk(file, [...trail, path]) : []));
    done.add(path);
    return found;
  };
  return [...new Set(files.flatMap((path) => walk(path, [])))];
}

/** The other host has no layers of its own, but its reasons reach every interface too. */
function problemsInTemporal() {
  const root = posix.join(dir, "../packages/temporal/src");
  if (!existsSync(root)) return [];
  return sourceFiles(root).flatMap((path) =>
    commandsIn(readFileSync(posix.join(root, path), "utf8")).map((it) => `${root}/${path} ${it}`),
  );
}

const problems = [
  ...files.flatMap((path) => problemsIn(path).map((it) => `${dir}/${path} ${it}`)),
  ...cycles().map((it) => `${dir}/${it}`),
  ...problemsInTemporal(),
];
console.log(problems.join("\n") || `The layers hold in ${files.length} files.`);
process.exitCode = problems.length > 0 ? 1 : 0;
