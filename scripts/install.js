import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** A global install from git passes these on, and they would keep the build tools from arriving. */
const GLOBAL_MODE =
  /^npm_config_(global|prefix|local_prefix|location|install_links|omit|dry_run)$/i;

/**
 * Runs `npm ci` in a folder unless each package that it asks for is there at its locked version.
 * @param {string} dir
 * @param {readonly string[]} flags
 */
export function ensureInstalled(dir, flags = []) {
  const { packages } = readJson(join(dir, "package-lock.json"));
  const wanted = Object.keys({ ...packages[""]?.dependencies, ...packages[""]?.devDependencies });
  const isCurrent = wanted.every((name) => {
    const manifest = join(dir, "node_modules", name, "package.json");
    const locked = packages[`node_modules/${name}`]?.version;
    return existsSync(manifest) && readJson(manifest).version === locked;
  });
  if (isCurrent) return;
  const env = Object.entries(process.env).filter(([name]) => !GLOBAL_MODE.test(name));
  // Its output goes to stderr, so that `npm start -- --json` still prints one document.
  execFileSync("npm", ["ci", "--include=dev", "--no-audit", "--no-fund", ...flags], {
    cwd: dir,
    env: Object.fromEntries(env),
    stdio: ["ignore", 2, 2],
  });
}

/**
 * @typedef {{ version?: string, dependencies?: object, devDependencies?: object }} Manifest
 * @param {string} path
 * @returns {Manifest & { packages: Record<string, Manifest> }}
 */
function readJson(path) {
  return JSON.parse(readFileSync(path, "utf8"));
}
