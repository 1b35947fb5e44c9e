import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Place } from "../app.ts";
import type { Home } from "../home.ts";

/** A quick look that parses nothing, so that the embedded engine pays nothing for there being another. */
export function mayUseTemporal({ cwd, env }: Place, home: Home): boolean {
  if (env.DROVER_ENGINE) return env.DROVER_ENGINE.includes("temporal");
  const files = [home.configFile];
  for (let dir = cwd; ; dir = dirname(dir)) {
    files.push(join(dir, ".drover", "config.yaml"));
    if (dir === dirname(dir) || existsSync(join(dir, ".git"))) break;
  }
  return files.some((file) => {
    try {
      // Without its zero bytes, this word reads the same in UTF-16.
      return readFileSync(file, "latin1").replaceAll("\0", "").includes("temporal");
    } catch {
      return false;
    }
  });
}
