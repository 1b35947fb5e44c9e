import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** A global install from git passes these on, and they would keep the build tools from arriving. */
const GLOBAL_MODE =
  /^npm_config_(global|prefix|local_prefix|location|install_links|omit|dry_run)$/i;

/**
 * Installs a folder's packages unless each is there already: at its locked version, or where there
 * is no lockfile at the exact version that it is pinned to.
 * @param {string} dir
 * @param {readonly string[]} flags
 */
export function ensureInstalled(dir, flags = []) {
  const lockfile = join(dir, "package-lock.json");
  const locked = existsSync(lockfile) ? readJson(lockfile).packages : null;
  const { dependencies, devDependencies } = readJson(join(dir, "package.json"));
  const isCurrent = Object.entries({ ...dependencies, ...devDependencies }).every(
    ([name, pinned]) => {
      const manifest = join(dir, "node_modules", name, "package.json");
      const wanted = locked?.[`node_modules/${name}`]?.version ?? pinned;
      return existsSync(manifest) && readJson(manifest).version === wanted;
    },
  );
  if (isCurrent) return;
  const install = locked ? ["ci"] : ["install", "--no-package-lock"];
  const env = Object.entries(process.env).filter(([name]) => !GLOBAL_MODE.test(name));
  // Its output goes to stderr, so that `npm start -- --json` still prints one document.
  execFileSync("npm", [...install, "--include=dev", "--no-audit", "--no-fund", ...flags], {
    cwd: dir,
    env: Object.fromEntries(env),
    stdio: ["ignore", 2, 2],
  });
}

/**
 * @param {string} name The folder in .cache.
 * @param {string} program One that it must then hold.
 * @param {string[]} packages
 */
export function fromCondaForge(name, program, packages) {
  const prefix = fileURLToPath(new URL(`../.cache/${name}`, import.meta.url));
  if (existsSync(join(prefix, "bin", program))) return;
  const args = ["create", "--yes", "--quiet", "--prefix", prefix, "--channel", "conda-forge"];
  spawnSync("micromamba", [...args, ...packages], { stdio: "inherit" });
}

/**
 * @typedef {{ version?: string, dependencies?: object, devDependencies?: object }} Manifest
 * @param {string} path
 * @returns {Manifest & { packages: Record<string, Manifest> }}
 */
function readJson(path) {
  return JSON.parse(readFileSync(path, "utf8"));
}
