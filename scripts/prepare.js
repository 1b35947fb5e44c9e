import { fileURLToPath } from "node:url";
import { ensureInstalled } from "./install.js";

// Makes a fresh clone runnable: installs what is missing, then builds.

ensureInstalled(fileURLToPath(new URL("..", import.meta.url)), ["--ignore-scripts"]);
await import("./build.js");
