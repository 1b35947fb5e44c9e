import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";

// Imports run down the floors. Usage: check-floors.js [SOURCE_DIR]

/** @type {Record<string, number>} */
const FLOORS = {
  kernel: 1,
  context: 1,
  dot: 1,
  steps: 2,
  machines: 2,
  runtime: 3,
  effects: 3,
  app: 4,
  cli: 5,
  server: 5,
  client: 5,
  web: 5,
};

/** @type {Record<string, string>} The one other door that each may use. */
const NEXT_DOOR = { cli: "server", server: "client", web: "client" };

/** These run in a browser, and so use no floor below. */
const IN_BROWSER = ["client", "web"];

/** The folders whose subfolders are modules of their own. */
const SPLIT = ["machines", "effects"];

/** What a module may import from its own floor. */
const SHARED = [
  "kernel",
  "context",
  "steps",
  "effects/files",
  "effects/process",
  "effects/git",
  "effects/proof",
  "effects/tmux",
  "effects/workspace",
];

const LAST_PURE_FLOOR = 2;

/** Linear-time regular expressions, in plain JavaScript that touches nothing. */
const PURE_PACKAGE = "re2js";

const IMPORT = /(?:^import|\sfrom) "([^"]+)";$|\bimport\(\s*"([^"]+)"/gm;
const IMPURE = /\b(Date\.now|new Date\(\)|Math\.random|process\.\w+|setTimeout|fetch\()/;

/** @param {string} path */
function place(path) {
  const [top = "", second] = path.split("/");
  return { floor: FLOORS[top], module: SPLIT.includes(top) ? `${top}/${second}` : top };
}

/**
 * @param {string} path
 * @param {string} source
 * @returns {string[]}
 */
function problemsIn(path, source) {
  const from = place(path);
  const { floor } = from;
  if (floor === undefined) return ["is on no floor"];
  const pure = floor <= LAST_PURE_FLOOR;
  const impurity = pure && IMPURE.exec(source.replace(/\/\*.*?\*\/|\/\/[^\n]*/gs, ""))?.[0];
  const imports = [...source.matchAll(IMPORT)].flatMap(([, named, lazy]) => {
    const target = named ?? lazy ?? "";
    if (!target.startsWith("."))
      return pure && target !== PURE_PACKAGE ? [`is pure, and imports ${target}`] : [];
    const to = place(posix.join(posix.dirname(path), target));
    const sideways =
      to.floor === floor && [from.module, NEXT_DOOR[from.module], ...SHARED].includes(to.module);
    const downward = (to.floor ?? floor) < floor && !IN_BROWSER.includes(from.module);
    return sideways || downward ? [] : [`may not import from ${to.module}`];
  });
  return impurity ? [`is pure, and uses ${impurity}`, ...imports] : imports;
}

const dir = process.argv[2] ?? "src";
const files = readdirSync(dir, { recursive: true, encoding: "utf8" }).filter((it) =>
  /\.tsx?$/.test(it),
);
const problems = files.flatMap((path) =>
  problemsIn(path, readFileSync(posix.join(dir, path), "utf8")).map((it) => `${dir}/${path} ${it}`),
);
console.log(problems.join("\n") || `Floors hold in ${files.length} files.`);
process.exitCode = problems.length > 0 ? 1 : 0;
