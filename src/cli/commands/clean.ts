import { openApp } from "../../app/app.ts";
import { cleanable, cleanRuns } from "../../app/clean.ts";
import { loadConfig } from "../../app/config/load.ts";
import { expireLogs } from "../../app/retention.ts";
import { findRun } from "../../app/runs.ts";
import { count } from "../../kernel/text.ts";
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
  // Logs are every repository's, so no repository's own config has a say.
  const keepMs = named.length > 0 ? undefined : (await loadConfig(app.env, null)).keep_logs;
  const logs = keepMs === undefined ? [] : await expireLogs(app, keepMs, dryRun);
  const megabytes = (logs.reduce((sum, { bytes }) => sum + bytes, 0) / 1e6).toFixed(1);
  invocation.print({ cleaned, refused, logs, dryRun }, (style) => [
    ...cleaned.flatMap(({ id, worktree, saved, alsoSaved }) =>
      style.hanging(
        `${mark(style, dryRun ? "" : "succeeded")} ${id}  `,
        `${dryRun ? "would remove" : "removed"} ${worktree}${saved ? `\nits unsaved work is in ${[saved, ...alsoSaved].join(" and ")}` : ""}`,
      ),
    ),
    ...refused.flatMap(({ id, reason }) =>
      style.hanging(`${mark(style, "failed")} ${id}  `, reason.message),
    ),
    ...(logs.length > 0
      ? [
          `${dryRun ? "Would remove" : "Removed"} ${count(logs.length, "expired log")}, ${megabytes} MB.`,
        ]
      : []),
    ...(cleaned.length + refused.length + logs.length === 0 ? ["Nothing to clean."] : []),
  ]);
  return refused.length > 0 ? EXIT.failed : EXIT.succeeded;
}
