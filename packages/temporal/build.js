import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { ensureInstalled } from "../../scripts/install.js";

// Installs this package's dependencies and bundles it into dist/. `--install` stops after the first.

const root = fileURLToPath(new URL(".", import.meta.url));
const dist = join(root, "dist");

ensureInstalled(root, ["--ignore-scripts"]);
if (!process.argv.includes("--install")) await bundle();

async function bundle() {
  /** @type {import("esbuild").BuildOptions & { write: false }} */
  const shared = { absWorkingDir: root, bundle: true, packages: "external", write: false };
  const built = await Promise.all([
    build({
      ...shared,
      entryPoints: ["src/backend.ts"],
      outfile: join(dist, "backend.cjs"),
      platform: "node",
      target: "node20",
      // Only a worker pays for loading the native half of the SDK.
      supported: { "dynamic-import": false },
    }),
    build({
      ...shared,
      entryPoints: ["src/workflows/index.ts"],
      outfile: join(dist, "entry.mjs"),
      format: "esm",
      target: "es2022",
    }),
  ]);
  const files = built.flatMap(({ outputFiles }) => outputFiles);
  const hash = createHash("sha256").update(readFileSync(join(root, "package.json")));
  for (const { contents } of files) hash.update(contents);
  const id = hash.digest("hex").slice(0, 16);
  const idFile = join(dist, "build-id");
  if (existsSync(idFile) && readFileSync(idFile, "utf8") === id) return;

  rmSync(dist, { recursive: true, force: true });
  mkdirSync(dist);
  for (const { path, contents } of files) writeFileSync(path, contents);
  // A worker would otherwise run webpack each time that it starts.
  const { bundleWorkflowCode, DefaultLogger } = await import("@temporalio/worker");
  const workflowsPath = join(dist, "entry.mjs");
  const { code } = await bundleWorkflowCode({ workflowsPath, logger: new DefaultLogger("ERROR") });
  writeFileSync(join(dist, "workflows.js"), code);
  rmSync(workflowsPath);
  writeFileSync(idFile, id);
}
