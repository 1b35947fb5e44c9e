import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

// Bundles the source into dist/. Each command is a chunk of its own, loaded only when it is used.

const root = fileURLToPath(new URL("..", import.meta.url));
const dist = join(root, "dist");

/** Nearly every command loads these, and as hundreds of small files they took a third of its start. */
const BUNDLED = ["commander", "zod", "yaml", "smol-toml", "fastest-levenshtein"];

/** @type {{ dependencies: Record<string, string> }} */
const { dependencies } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));

/** @type {import("esbuild").BuildOptions & { write: false }} */
const shared = { absWorkingDir: root, outdir: dist, bundle: true, platform: "node", write: false };

const program = await build({
  ...shared,
  entryPoints: {
    drover: "src/cli/main.ts",
    "demo-agent": "src/app/demo/agent.ts",
    "api-agent": "src/effects/agent/api/main.ts",
    "template-worker": "src/effects/workflow/template-worker.ts",
  },
  splitting: true,
  external: Object.keys(dependencies).filter((name) => !BUNDLED.includes(name)),
  // Some of those are CommonJS, and ask for Node's modules by `require`.
  banner: {
    js: 'import { createRequire as __requireFrom } from "node:module"; const require = __requireFrom(import.meta.url);',
  },
  format: "esm",
  target: "node20",
});

// A project's own Node loads this, and that may be far older than Drover's.
const hook = await build({
  ...shared,
  entryPoints: ["src/effects/proof/results/runner-hook.ts"],
  outExtension: { ".js": ".cjs" },
  target: "node12",
});
const outputFiles = [...program.outputFiles, ...hook.outputFiles];

const hash = createHash("sha256");
for (const { contents } of outputFiles) hash.update(contents);
const id = hash.digest("hex").slice(0, 16);
const idFile = join(dist, "build-id");

// A Drover that is running from this folder may yet load a chunk, so the same build is left alone.
if (!existsSync(idFile) || readFileSync(idFile, "utf8") !== id) {
  rmSync(dist, { recursive: true, force: true });
  mkdirSync(dist);
  for (const { path, contents } of outputFiles) writeFileSync(path, contents);
  writeFileSync(idFile, id);
}
