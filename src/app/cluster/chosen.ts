import { join } from "node:path";
import { checkoutAround, readUserText } from "../../adapters/files/user-files.ts";
import type { Place } from "../app.ts";
import { configFileIn, type Home } from "../home.ts";

/** A quick look that parses nothing, so that the embedded engine pays nothing for there being another. */
export function mayUseTemporal({ cwd, env }: Place, home: Home): boolean {
  if (env.DROVER_ENGINE) return env.DROVER_ENGINE.includes("temporal");
  const root = checkoutAround(cwd);
  try {
    const files = [home.configFile, ...(root ? [configFileIn(join(root, ".drover"))] : [])];
    return files.some((file) => readUserText(file)?.includes("temporal"));
  } catch {
    // Whatever needs the config says what is wrong with it.
    return false;
  }
}
