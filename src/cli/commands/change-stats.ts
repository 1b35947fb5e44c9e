import { openApp } from "../../app/app.ts";
import { statsOf } from "../../app/change/stats.ts";
import { EXIT, type Invocation } from "../invocation.ts";
import { statsLines } from "../render/stats.ts";

export async function stats(
  invocation: Invocation,
  dir: string | undefined,
  flags: { threshold?: number },
): Promise<number> {
  const found = await statsOf(openApp(invocation), dir, flags.threshold);
  invocation.print(found, (style) => statsLines(style, found));
  return EXIT.succeeded;
}
