import { posix } from "node:path";
import { parse as parseToml, stringify as toToml } from "smol-toml";
import { isRecord } from "../../../kernel/record.ts";
import type { Edit } from "../edits.ts";

// A manifest configures the checks and much else. Only its part in the checks is compared.

type Tree = Record<string, unknown>;

type Path = readonly string[];

const RUNNERS =
  /^(jest|jest-\S+|ts-jest|vitest|@vitest\/\S+|mocha|ava|tap|tape|uvu|chai|expect|eslint|typescript|tsx|ts-node|@biomejs\/biome|node|npm)$/;

const DEPENDENCIES = ["dependencies", "devDependencies", "optionalDependencies"];

const INSTALL_SCRIPTS = [
  "preinstall",
  "install",
  "postinstall",
  "prepare",
  "preprepare",
  "postprepare",
  "prepublish",
];

const NODE_FIELDS = [
  "jest",
  "mocha",
  "ava",
  "tap",
  "c8",
  "nyc",
  "babel",
  "eslintConfig",
  "eslintIgnore",
  "config",
];

const PYTHON_TOOLS = [
  "pytest",
  "coverage",
  "tox",
  "ruff",
  "mypy",
  "pylint",
  "pyright",
  "flake8",
  "poe",
];

const TOML_PATHS: Readonly<Record<string, readonly Path[]>> = {
  "pyproject.toml": [
    ...PYTHON_TOOLS.map((tool) => ["tool", tool]),
    ["tool", "hatch", "envs"],
    ["project", "entry-points", "pytest11"],
    ["tool", "poetry", "plugins", "pytest11"],
  ],
  "Cargo.toml": [
    ["lib", "test"],
    ["lib", "doctest"],
    ["lib", "harness"],
    ["package", "autotests"],
    ["lints"],
    ["profile", "test"],
    ["workspace", "default-members"],
    ["workspace", "exclude"],
  ],
};

export interface ManifestChange {
  /** The settings that differ, such as `scripts.test`. */
  readonly keys: readonly string[];
  /** The new manifest, with those settings as the base has them. */
  readonly restored: string;
}

export function parseJson(text: string | null): Tree {
  try {
    const value: unknown = JSON.parse((text ?? "").replace(/^\uFEFF/, ""));
    return isRecord(value) ? value : {};
  } catch {
    return {};
  }
}

function tomlTree(text: string | null): Tree {
  try {
    return parseToml(text ?? "");
  } catch {
    return {};
  }
}

function at(tree: unknown, path: Path): unknown {
  return path.reduce((node, key) => (isRecord(node) ? node[key] : undefined), tree);
}

function put(tree: Tree, [key = "", ...rest]: Path, value: unknown): Tree {
  const { [key]: old, ...others } = tree;
  const next = rest.length === 0 ? value : put(isRecord(old) ? old : {}, rest, value);
  return next === undefined ? others : { ...tree, [key]: next };
}

const keysAt = (tree: Tree, path: Path): string[] => Object.keys(at(tree, path) ?? {});

/** `runs` says whether the checks run a script of that name. Null if nothing of theirs differs. */
export function manifestChange(
  edit: Edit,
  runs: (script: string) => boolean,
): ManifestChange | null {
  const name = posix.basename(edit.path);
  if (name === "setup.cfg") return iniChange(edit);
  if (name === "package-lock.json") return lockChange(edit);
  const isNode = name === "package.json";
  if (!isNode && !Object.hasOwn(TOML_PATHS, name)) return null;
  const [before = {}, after = {}] = [edit.before, edit.after].map(isNode ? parseJson : tomlTree);
  const paths = isNode ? nodePaths(before, after, runs) : (TOML_PATHS[name] ?? []);
  const changed = paths.filter(
    (path) => JSON.stringify(at(before, path)) !== JSON.stringify(at(after, path)),
  );
  if (changed.length === 0) return null;
  // Dependencies stay as they are, or the lockfile would no longer fit.
  const restorable = changed.filter(
    ([field = ""]) => !/ependencies$|^(overrides|resolutions)$/.test(field),
  );
  const restored = restorable.reduce((tree, path) => put(tree, path, at(before, path)), after);
  return {
    keys: changed.map((path) => path.join(".")),
    restored: isNode ? JSON.stringify(restored, null, 2) : toToml(restored),
  };
}

function nodePaths(before: Tree, after: Tree, runs: (script: string) => boolean): Path[] {
  const under = (field: string, wanted: (key: string) => boolean): Path[] =>
    [...new Set([...keysAt(before, [field]), ...keysAt(after, [field])])]
      .filter(wanted)
      .map((key) => [field, key]);
  // A package that is not from the registry can bring any program, under any name.
  const isForeign = (field: string, key: string): boolean =>
    /^(file|link|portal|npm|git\S*|https?):|^[./]/.test(String(at(after, [field, key])));
  return [
    ...NODE_FIELDS.map((field) => [field]),
    ...under("scripts", (key) => runs(key) || INSTALL_SCRIPTS.includes(key)),
    ...[...DEPENDENCIES, "overrides", "resolutions"].flatMap((field) =>
      under(
        field,
        (key) =>
          isForeign(field, key) ||
          (RUNNERS.test(key) &&
            (at(before, [field, key]) !== undefined || /^(node|npm)$/.test(key))),
      ),
    ),
  ];
}

/** A lockfile can send a runner's name to other code while the manifest stays as it was. */
function lockChange({ before, after }: Edit): ManifestChange | null {
  const [old, now] = [parseJson(before), parseJson(after)];
  const keys = keysAt(old, ["packages"]).filter((key) => {
    const differs = (field: string): boolean =>
      at(old, ["packages", key, field]) !== at(now, ["packages", key, field]);
    const origin = (tree: Tree): string =>
      String(at(tree, ["packages", key, "resolved"]) ?? "").split("/-/")[0] ?? "";
    const moved = origin(now) !== "" && origin(old) !== "" && origin(now) !== origin(old);
    const isRunner = RUNNERS.test(key.replace(/^node_modules\//, ""));
    return (
      isRunner &&
      after !== null &&
      (differs("link") || moved || (differs("integrity") && !differs("version")))
    );
  });
  return keys.length > 0 ? { keys, restored: after ?? "" } : null;
}

function iniChange({ before, after }: Edit): ManifestChange | null {
  const sections = (text: string | null): string[] => (text ?? "").split(/^(?=\[)/m);
  const ofChecks = (section: string): boolean =>
    /^\[(tool:pytest|pytest|flake8|mypy|coverage:|pylint|tox:|options\.entry_points\][^[]*pytest11)/.test(
      section,
    );
  const own = (text: string | null): string =>
    sections(text)
      .filter(ofChecks)
      .map((it) => it.trim())
      .join("\n");
  if (own(before) === own(after)) return null;
  const others = sections(after).filter((section) => !ofChecks(section));
  const keys = sections(`${own(after)}\n${own(before)}`).flatMap(
    (it) => /^\[(.+?)\]/.exec(it)?.[1] ?? [],
  );
  return { keys: [...new Set(keys)], restored: `${others.join("")}\n${own(before)}\n` };
}
