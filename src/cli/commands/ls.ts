import { openApp } from "../../app/open.ts";
import { listUnarchived } from "../../app/runs.ts";
import { InputError } from "../../kernel/errors.ts";
import { EXIT, type Invocation } from "../invocation.ts";
import { listing } from "../render/listing.ts";

/** A person gets about a screenful. A script gets every run, unless it asks for fewer. */
const SHOWN = 50;

export async function ls(
  invocation: Invocation,
  {
    all = false,
    limit = invocation.json ? "none" : String(SHOWN),
  }: { all?: boolean; limit?: string },
): Promise<number> {
  if (!/^([1-9]\d{0,8}|none)$/.test(limit))
    throw new InputError("usage", `--limit ${limit} is no number of runs. Give one, or "none".`);
  const most = limit === "none" ? undefined : Number(limit);
  const { runs, more } = await listUnarchived(openApp(invocation), all, most);
  invocation.print({ runs }, (style) => [
    ...listing(style, invocation.kinds, runs),
    ...(more ? [style.dim("There are older runs. `--limit none` lists them too.")] : []),
  ]);
  return EXIT.succeeded;
}
