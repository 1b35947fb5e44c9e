import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { ensureInstalled, fromCondaForge } from "./install.js";

// Installs what the real tests drive: the pinned agents, and the Node versions that Drover supports.
// What cannot be had is left to the tests, which skip by name or, in CI, fail.

const root = fileURLToPath(new URL("..", import.meta.url));

// These have no lockfile: one cannot be made where a registry lacks some platforms' builds.
ensureInstalled(join(root, "test", "real", "programs"));
ensureInstalled(join(root, "test", "real", "descriptions"));

fromCondaForge("runners", "pytest", ["python=3.12", "pytest", "go-nocgo"]);
fromCondaForge("gitea", "gitea", ["gitea=1.25.5"]);

for (const major of [20, 26]) {
  const have = Number.parseInt(process.versions.node, 10) === major;
  if (!have) fromCondaForge(`node-${major}`, "node", [`nodejs=${major}`]);
}
