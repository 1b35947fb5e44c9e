import { openApp } from "../../../app/open.ts";
import { EXIT, type Invocation } from "../../../cli/invocation.ts";
import { statsOf } from "../stats.ts";
import { statsLines } from "./render-stats.ts";

export async function stats(
  invocation: Invocation,
  dir: string | undefined,
  flags: { threshold?: number },
): Promise<number> {
  const found = await statsOf(openApp(invocation), dir, flags.threshold);
  invocation.print(found, (style) => statsLines(style, found));
  return EXIT.succeeded;
}
