import { createHash } from "node:crypto";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

// Bundles the source into dist/. Each command is a chunk of its own, loaded only when it is used.

const root = fileURLToPath(new URL("..", import.meta.url));
const dist = join(root, "dist");

const { outputFiles } = await build({
  absWorkingDir: root,
  entryPoints: {
    drover: "src/cli/main.ts",
    "demo-agent": "src/app/demo/agent.ts",
    "api-agent": "src/effects/agent/api/main.ts",
  },
  outdir: dist,
  bundle: true,
  splitting: true,
  packages: "external",
  platform: "node",
  format: "esm",
  target: "node20",
  write: false,
});

rmSync(dist, { recursive: true, force: true });
mkdirSync(dist);
const hash = createHash("sha256");
for (const { path, contents } of outputFiles) {
  writeFileSync(path, contents);
  hash.update(contents);
}
writeFileSync(join(dist, "build-id"), hash.digest("hex").slice(0, 16));
