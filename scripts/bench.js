import { fileURLToPath } from "node:url";
import { build } from "esbuild";

// Node 20 cannot run TypeScript, so the benchmarks are bundled as the product is.

await build({
  absWorkingDir: fileURLToPath(new URL("..", import.meta.url)),
  entryPoints: ["bench/main.ts", "bench/steps.ts"],
  outdir: ".cache/bench",
  bundle: true,
  packages: "external",
  platform: "node",
  format: "esm",
});
await import(new URL("../.cache/bench/main.js", import.meta.url).href);
