import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { ensureInstalled } from "./install.js";

// Installs what the real tests drive: the pinned agents, and the Node versions that Drover supports.
// What cannot be had is left to the tests, which skip by name or, in CI, fail.

const root = fileURLToPath(new URL("..", import.meta.url));

// These have no lockfile: one cannot be made where a registry lacks some platforms' builds.
ensureInstalled(join(root, "test", "real", "programs"));
ensureInstalled(join(root, "test", "real", "descriptions"));

/**
 * @param {string} name The folder in .cache.
 * @param {string} program One that it must then hold.
 * @param {string[]} packages
 */
function fromCondaForge(name, program, packages) {
  const prefix = join(root, ".cache", name);
  if (existsSync(join(prefix, "bin", program))) return;
  const args = ["create", "--yes", "--quiet", "--prefix", prefix, "--channel", "conda-forge"];
  spawnSync("micromamba", [...args, ...packages], { stdio: "inherit" });
}

fromCondaForge("runners", "pytest", ["python=3.12", "pytest", "go-nocgo"]);
fromCondaForge("gitea", "gitea", ["gitea=1.25.5"]);

for (const major of [20, 26]) {
  const have = Number.parseInt(process.versions.node, 10) === major;
  if (!have) fromCondaForge(`node-${major}`, "node", [`nodejs=${major}`]);
}
