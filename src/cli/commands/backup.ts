import { resolve } from "node:path";
import { type RestoreReport, restoreBackup } from "../../app/backup/restore.ts";
import { takeBackup } from "../../app/backup/take.ts";
import { count } from "../../kernel/text.ts";
import { EXIT, type Invocation } from "../invocation.ts";
import { reasonLines } from "../render/reason.ts";
import { mark } from "../render/words.ts";

export async function backup(
  invocation: Invocation,
  folder: string,
  { restore = false }: { restore?: boolean },
): Promise<number> {
  const report = await (restore ? restoreBackup : takeBackup)(invocation.env, resolve(folder));
  const { dir, takenAt, repositories, skipped } = report;
  const runs = count(report.runs, "run");
  const code = repositories.length === 1 ? "1 repository" : `${repositories.length} repositories`;
  const what = repositories.length > 0 ? `${runs}, with their code in ${code},` : runs;
  const { replaced, laterWork }: Partial<RestoreReport> = report;
  const kept = [
    replaced && `\nThe journal that was there, with any later runs, is now ${replaced}.`,
    laterWork && `\nWhat the runs did after the backup is kept under ${laterWork}.`,
  ];
  const done = restore
    ? `Restored ${what} as of ${takenAt}.${kept.filter(Boolean).join("")}`
    : `Saved ${what} to ${dir}.`;
  invocation.print(report, (style) => [
    ...style.hanging(`${mark(style, "succeeded")} `, done),
    ...skipped.flatMap(({ repository, reason }) =>
      reasonLines(style, `${mark(style, "failed")} `, {
        ...reason,
        message: `Without ${repository}: ${reason.message}`,
      }),
    ),
  ]);
  // A repository that has been deleted must not fail every backup from then on.
  const failed = skipped.some(({ reason }) => restore || reason.code !== "folder_missing");
  return failed ? EXIT.failed : EXIT.succeeded;
}
