import { mkdir, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { parse } from "smol-toml";
import { isRecord } from "../../kernel/record.ts";
import { readText } from "../files/durable.ts";
import type { Git } from "../git/git.ts";

// A tool that goes by paths and times takes another tree's output for this one's, if the two build
// into one folder. Caches that go by content, such as Go's, ccache and sccache, stay shared.

const OWN_FOLDER = ".drover-build";

const OUTPUT_VARIABLES = [
  ...["CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"],
  ...["CARGO_LLVM_COV_TARGET_DIR", "MIX_BUILD_ROOT", "MIX_BUILD_PATH", "REBAR_BASE_DIR"],
  ...["PYTHONPYCACHEPREFIX", "UV_PROJECT_ENVIRONMENT", "TOX_WORK_DIR", "NUMBA_CACHE_DIR"],
  ...["MYPY_CACHE_DIR", "RUFF_CACHE_DIR", "DUNE_BUILD_DIR", "CABAL_BUILDDIR", "SWIFTPM_BUILD_DIR"],
  ...["MAKEOBJDIR", "MAKEOBJDIRPREFIX", "KBUILD_OUTPUT"],
  ...["ArtifactsPath", "BaseOutputPath", "BaseIntermediateOutputPath"],
];

/** Each setting under `[build]` in Cargo's config, with the variable that overrides it. */
const CARGO_SETTINGS = { "target-dir": "CARGO_TARGET_DIR", "build-dir": "CARGO_BUILD_BUILD_DIR" };

/** The variables that bring into a checkout each build folder that would lie outside it. */
export async function ownBuildFolders(
  git: Git,
  env: NodeJS.ProcessEnv,
): Promise<NodeJS.ProcessEnv> {
  const top = git.cwd;
  const isOutside = (folder: string, from: string): boolean =>
    /^(~|\{cargo-cache-home\})/.test(folder) || !`${resolve(from, folder)}/`.startsWith(`${top}/`);
  const shared = new Set(OUTPUT_VARIABLES.filter((name) => isOutside(env[name] ?? "", top)));
  for (const file of await cargoConfigs(git, env)) {
    const { build, include } = await readToml(file);
    for (const [setting, name] of Object.entries(CARGO_SETTINGS)) {
      const folder = isRecord(build) && build[setting];
      const leaves = typeof folder === "string" && isOutside(folder, dirname(dirname(file)));
      // An included file may set either.
      if (leaves || include) shared.add(name);
    }
  }
  if (shared.size === 0) return {};
  const own = join(top, OWN_FOLDER);
  await mkdir(own, { recursive: true });
  await writeFile(join(own, ".gitignore"), "*\n");
  return Object.fromEntries([...shared].map((name) => [name, join(own, name.toLowerCase(), "/")]));
}

async function cargoConfigs(git: Git, env: NodeJS.ProcessEnv): Promise<string[]> {
  const manifests = await git.list(["ls-files", "-z", "--", ":(glob)**/Cargo.toml"]);
  const above = (path: string): string[] =>
    path === dirname(path) ? [] : [join(dirname(path), ".cargo"), ...above(dirname(path))];
  const home = env.CARGO_HOME ?? join(env.HOME ?? homedir(), ".cargo");
  const folders = new Set(manifests.flatMap((path) => [...above(join(git.cwd, path)), home]));
  return [...folders].flatMap((it) => [join(it, "config"), join(it, "config.toml")]);
}

/** Cargo itself refuses to build with a file that cannot be read. */
async function readToml(file: string): Promise<Record<string, unknown>> {
  try {
    return parse((await readText(file)) ?? "");
  } catch {
    return {};
  }
}
