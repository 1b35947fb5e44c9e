import { openApp } from "../../app/app.ts";
import { cleanable, cleanRuns } from "../../app/clean.ts";
import { findRun } from "../../app/runs.ts";
import { EXIT, type Invocation } from "../invocation.ts";
import { mark } from "../render/words.ts";

export async function clean(
  invocation: Invocation,
  prefixes: string[],
  { all = false, dryRun = false }: { all?: boolean; dryRun?: boolean },
): Promise<number> {
  const app = openApp(invocation);
  const named = await Promise.all(prefixes.map((prefix) => findRun(app, prefix)));
  const ids = named.length > 0 ? named : await cleanable(app, all);
  const { cleaned, refused } = await cleanRuns(app, ids, dryRun);
  invocation.print({ cleaned, refused, dryRun }, (style) => [
    ...cleaned.flatMap(({ id, worktree, saved }) =>
      style.hanging(
        `${mark(style, dryRun ? "" : "succeeded")} ${id}  `,
        `${dryRun ? "would remove" : "removed"} ${worktree}${saved ? `\nits unsaved work is in ${saved}` : ""}`,
      ),
    ),
    ...refused.flatMap(({ id, reason }) =>
      style.hanging(`${mark(style, "failed")} ${id}  `, reason.message),
    ),
    ...(cleaned.length + refused.length === 0 ? ["Nothing to clean."] : []),
  ]);
  return refused.length > 0 ? EXIT.failed : EXIT.succeeded;
}
