import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

// Installs the toolchains and the servers that the real tests use, from conda-forge.
// What cannot be had is left to the tests, which skip by name or, in CI, fail.

const TOOLCHAINS = {
  dotnet: ["dotnet-sdk=10", "dotnet-aspnetcore=10"],
  python: [
    "python=3.12",
    "pip",
    "fastapi-core",
    "uvicorn",
    "sqlalchemy=2",
    "alembic",
    "pytest=9",
    "flake8=7",
    "httpx",
  ],
  seaweedfs: ["seaweedfs"],
  temporal: ["temporalio-cli"],
};

const root = fileURLToPath(new URL("../.cache/toolchains", import.meta.url));

for (const [name, packages] of Object.entries(TOOLCHAINS)) {
  const prefix = join(root, name);
  const stamp = join(prefix, "installed");
  // It lists the packages, so that a change to them installs it anew.
  const wanted = packages.join(" ");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === wanted) continue;
  rmSync(prefix, { recursive: true, force: true });
  const args = ["create", "--yes", "--quiet", "--prefix", prefix, "--channel", "conda-forge"];
  const { status } = spawnSync("micromamba", [...args, ...packages], { stdio: "inherit" });
  if (status === 0) writeFileSync(stamp, wanted);
}
