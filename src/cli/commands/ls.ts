import { openApp } from "../../app/open.ts";
import type { RunBrief } from "../../app/run-view.ts";
import { listUnarchived } from "../../app/runs.ts";
import { InputError } from "../../kernel/errors.ts";
import { EXIT, type Invocation } from "../invocation.ts";
import { printList } from "../render/json.ts";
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
  const most = limit === "none" ? Number.POSITIVE_INFINITY : Number(limit);
  const app = openApp(invocation);
  if (invocation.json) {
    await printList("runs", listUnarchived(app, all, most));
    return EXIT.succeeded;
  }
  // One more than is wanted shows that there are more.
  const runs: RunBrief[] = [];
  for await (const page of listUnarchived(app, all, most + 1)) runs.push(...page);
  const shown = runs.slice(0, most);
  invocation.print({ runs: shown }, (style) => [
    ...listing(style, invocation.kinds, shown),
    ...(runs.length > most
      ? [style.dim("There are older runs. `--limit none` lists them too.")]
      : []),
  ]);
  return EXIT.succeeded;
}
