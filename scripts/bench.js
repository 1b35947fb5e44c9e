import { fileURLToPath } from "node:url";
import { build } from "esbuild";

// Node 20 cannot run TypeScript, so the benchmarks are bundled as the product is.

await build({
  absWorkingDir: fileURLToPath(new URL("..", import.meta.url)),
  entryPoints: ["bench/main.ts", "bench/steps.ts", "bench/loop.ts"],
  outdir: ".cache/bench",
  bundle: true,
  packages: "external",
  platform: "node",
  format: "esm",
});
// The loop's takes minutes, so it runs only when it is named.
const entry = process.argv[2] === "loop" ? "loop" : "main";
await import(new URL(`../.cache/bench/${entry}.js`, import.meta.url).href);
