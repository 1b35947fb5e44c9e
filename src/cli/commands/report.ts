import { openApp } from "../../app/open.ts";
import { parseDuration } from "../../kernel/duration.ts";
import { InputError } from "../../kernel/errors.ts";
import { EXIT, type Invocation } from "../invocation.ts";
import { reportPage } from "../render/report.ts";
import { buildReport } from "../report.ts";

export async function report(
  invocation: Invocation,
  { since }: { since: string },
): Promise<number> {
  const agoMs = /^\d+$/.test(since) ? null : parseDuration(since);
  if (agoMs === null || agoMs > Date.now()) {
    throw new InputError(
      "usage",
      `--since ${since} is no length of time. Give one with its unit, such as 12h or 7d.`,
    );
  }
  const page = await buildReport(openApp(invocation), invocation.kinds, Date.now() - agoMs);
  invocation.print(page, (style) => reportPage(style, page));
  return EXIT.succeeded;
}
