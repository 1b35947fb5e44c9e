import type { RunRecord } from "../../kernel/engine.ts";
import { InputError } from "../../kernel/errors.ts";
import type { App } from "../app.ts";
import type { LogEntry } from "../run-log.ts";

type Dated = Omit<LogEntry, "at"> & { readonly at: string };

export const dated = ({ at, kind, step, text, remedies }: LogEntry): Dated => ({
  ...{ kind, step, text, ...(remedies && { remedies }) },
  at: new Date(at).toISOString(),
});

export function lastSeq(record: RunRecord): number {
  const [newest] = record.newestEvents();
  return newest?.seq ?? 0;
}

export async function logPage(
  app: App,
  id: string,
  before: string | undefined,
): Promise<{ entries: Dated[]; earlier: string | null; cursor: string }> {
  if (before !== undefined && !/^\d{1,15}$/.test(before)) {
    const message = "That is no place in this run's log. Give a page's `earlier`, or nothing.";
    throw new InputError("bad_cursor", message);
  }
  const seq = lastSeq(await app.engine.view(id));
  const { start, end, entries } = await app.log.page(id, before ? { before: Number(before) } : {});
  return {
    entries: entries.map(dated),
    earlier: start > 0 ? String(start) : null,
    cursor: `${seq}.${end}`,
  };
}
