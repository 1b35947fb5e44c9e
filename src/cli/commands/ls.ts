import { openApp } from "../../app/app.ts";
import { listUnarchived } from "../../app/runs.ts";
import { EXIT, type Invocation } from "../invocation.ts";
import { listing } from "../render/listing.ts";

export async function ls(invocation: Invocation, flags: { all?: boolean }): Promise<number> {
  const runs = await listUnarchived(openApp(invocation), flags.all ?? false);
  invocation.print({ runs }, (style) => listing(style, runs));
  return EXIT.succeeded;
}
