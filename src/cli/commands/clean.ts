import { type Cleaned, cleanable, cleanRuns } from "../../app/clean.ts";
import { loadConfig } from "../../app/config/load.ts";
import { openApp } from "../../app/open.ts";
import { expireLogs } from "../../app/retention.ts";
import { findRun } from "../../app/runs.ts";
import { count, some } from "../../kernel/text.ts";
import { EXIT, type Invocation } from "../invocation.ts";
import { reasonLines } from "../render/reason.ts";
import { mark } from "../render/words.ts";

export async function clean(
  invocation: Invocation,
  prefixes: string[],
  { all = false, dryRun = false }: { all?: boolean; dryRun?: boolean },
): Promise<number> {
  const app = openApp(invocation);
  const named = await Promise.all(prefixes.map((prefix) => findRun(app, prefix)));
  const ids = named.length > 0 ? named : await cleanable(app, all);
  const { cleaned, dropped, refused } = await cleanRuns(app, ids, dryRun);
  // Logs are every repository's, so no repository's own config has a say.
  const keepMs = named.length > 0 ? undefined : (await loadConfig(app.env, null)).keep_logs;
  const logs = keepMs === undefined ? [] : await expireLogs(app, keepMs, dryRun);
  const megabytes = (logs.reduce((sum, { bytes }) => sum + bytes, 0) / 1e6).toFixed(1);
  const done = (id: string, text: string): string[] =>
    invocation.style.hanging(`${mark(invocation.style, dryRun ? "" : "succeeded")} ${id}  `, text);
  invocation.print({ cleaned, dropped, refused, logs, dryRun }, (style) => [
    ...cleaned.flatMap((it) => done(it.id, describeCleaned(it, dryRun))),
    ...dropped.flatMap(({ id, refs }) =>
      done(
        id,
        `${dryRun ? "would delete" : "deleted"} ${describeRefs(refs)}, as it is merged and archived`,
      ),
    ),
    ...refused.flatMap(({ id, reason }) =>
      reasonLines(style, `${mark(style, "failed")} ${id}  `, reason),
    ),
    ...(logs.length > 0
      ? [
          `${dryRun ? "Would remove" : "Removed"} ${count(logs.length, "expired log")}, ${megabytes} MB.`,
        ]
      : []),
    ...(cleaned.length + dropped.length + refused.length + logs.length === 0
      ? ["Nothing to clean."]
      : []),
  ]);
  return refused.length > 0 ? EXIT.failed : EXIT.succeeded;
}

function describeCleaned(
  { worktree, saved, alsoSaved, kept = [] }: Cleaned,
  dryRun: boolean,
): string {
  return [
    `${dryRun ? "would remove" : "removed"} ${worktree}`,
    ...(saved ? [`its unsaved work is in ${[saved, ...alsoSaved].join(" and ")}`] : []),
    ...kept.map(
      ({ paths, folder }) => `${dryRun ? "would move" : "moved"} ${some(paths)} to ${folder}`,
    ),
  ].join("\n");
}

function describeRefs(refs: readonly string[]): string {
  const branch = refs.find((ref) => ref.startsWith("refs/heads/"))?.replace("refs/heads/", "");
  const others = count(refs.length - (branch ? 1 : 0), "ref");
  return branch ? `its branch ${branch} and ${others}` : `its ${others}`;
}
