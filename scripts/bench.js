import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { ensureInstalled, fromCondaForge } from "./install.js";

// Node 20 cannot run TypeScript, so the benchmarks are bundled as the product is.

const root = fileURLToPath(new URL("..", import.meta.url));

/** @type {import("esbuild").BuildOptions} */
const shared = {
  absWorkingDir: root,
  bundle: true,
  packages: "external",
  platform: "node",
  format: "esm",
};

const named = process.argv.slice(2);
if (named.length === 0 || named.includes("steps")) {
  ensureInstalled(join(root, "bench", "peers"));
  fromCondaForge("postgresql", "initdb", ["postgresql"]);
  await build({ ...shared, entryPoints: ["bench/peers/*.ts"], outdir: "bench/peers/dist" });
}
if (named.includes("strength")) await import("./install-real.js");
if (named.length === 0 || named.includes("workers")) {
  fromCondaForge("toolchains/temporal", "temporal", ["temporalio-cli"]);
  await import("../packages/temporal/build.js");
}
const entryPoints = ["bench/main.ts", "bench/stepper.ts"];
await build({ ...shared, entryPoints, outdir: "bench/dist" });
await import(new URL("../bench/dist/main.js", import.meta.url).href);
