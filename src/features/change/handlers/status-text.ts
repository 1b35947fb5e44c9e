import { isMap, isSeq } from "yaml";
import type { World } from "../../../adapters/files/world.ts";
import { fabDocument, RETIRED_STAGES } from "../../../app/config/fab-yaml.ts";
import { isRecord } from "../../../kernel/record.ts";
import type { BlobHash } from "../../../steps/context/prompt.ts";
import type { HistoryEntry } from "../machine/history-entry.ts";
import { STAGES, type Stage } from "../machine/stages.ts";
import type { Folder } from "../machine/state.ts";
import { HISTORY_FILE, STATUS_FILE, type StatusSource } from "../machine/status.ts";

/** A history's line as it is written and printed. */
export type HistoryLine = { readonly ts: string; readonly event: string } & Record<string, unknown>;

export function historyLines(history: readonly HistoryEntry[]): HistoryLine[] {
  return history
    .filter(({ event }) => event !== "finished")
    .map(({ at, ...rest }) => ({ ts: new Date(at).toISOString(), ...rest }));
}

/** A change's status and history, by file name. */
export async function statusFiles(
  { blobs }: World,
  standing: StatusSource,
  folder: Folder | null,
): Promise<Record<string, string>> {
  const read = async (hash: BlobHash | null | undefined): Promise<string> =>
    hash ? blobs.get(hash) : "";
  const found = { text: await read(folder?.status), createdBy: folder?.createdBy ?? null };
  return {
    [STATUS_FILE]: statusText(standing, found),
    [HISTORY_FILE]: historyText(standing.history, await read(folder?.history)),
  };
}

function historyText(history: readonly HistoryEntry[], inherited: string): string {
  const lines = historyLines(history).map((line) => JSON.stringify(line));
  return `${[inherited.trim(), ...lines].filter(Boolean).join("\n")}\n`;
}

/**
 * `.status.yaml` in its current shape. In a file that fab-kit wrote, only what Drover knows is
 * replaced: other keys stay, and so do comments.
 */
function statusText(
  standing: StatusSource,
  found: { text: string; createdBy: string | null },
): string {
  const { history, intake, plan, progress } = standing;
  const document = fabDocument(found.text);
  if (!isMap(document.contents)) document.contents = document.createNode({});
  const old: unknown = document.toJS();
  const was = isRecord(old) ? old : {};
  const merge = (path: readonly string[], fields: object): void => {
    if (path.length > 0 && !isMap(document.getIn(path)))
      document.setIn(path, document.createNode({}));
    for (const [key, value] of Object.entries(fields)) {
      if (value === null) document.deleteIn([...path, key]);
      else if (value !== undefined) document.setIn([...path, key], document.createNode(value));
    }
  };
  const joined = (...lists: unknown[]): unknown[] => [...new Set(lists.flat().filter(Boolean))];
  const keepsType =
    was.change_type_source === "explicit" || (was.change_type && intake?.typeSource !== "explicit");
  // Older formulas gave other scores, so one that is stored stands until the intake is scored again.
  const keepsScore = was.confidence && !history.some(({ event }) => event === "confidence");

  merge([], {
    id: standing.id,
    name: standing.name,
    created: was.created ? undefined : time(history[0]),
    created_by: was.created_by ? undefined : (found.createdBy ?? undefined),
    change_type: keepsType
      ? String(was.change_type).replace(/^feature$/, "feat")
      : (intake?.type ?? "feat"),
    change_type_source: keepsType ? undefined : intake?.typeSource,
    issues: joined(was.issues, was.issue_id, standing.issues),
  });
  merge(["progress"], {
    ...Object.fromEntries(RETIRED_STAGES.map((it) => [it, null])),
    ...progress,
  });
  const states = document.get("progress");
  // An old shape's stages may have come under other names, and so out of order.
  if (isMap(states)) states.items.sort((a, b) => placeOf(a.key) - placeOf(b.key));
  merge(["plan"], {
    generated: plan !== null,
    task_count: plan?.tasks ?? 0,
    acceptance_count: plan?.acceptance ?? 0,
    acceptance_completed: plan?.acceptanceDone ?? 0,
  });
  if (intake && !keepsScore) merge(["confidence"], intake.confidence);
  merge(["stage_metrics"], {});
  for (const stage of STAGES.filter((it) => standing.iterations[it]))
    merge(["stage_metrics", stage], metrics(standing, stage));
  merge([], {
    prs: joined(was.prs, was.shipped, standing.prs),
    last_updated: time(history.at(-1)),
  });
  // The current shape says these in other keys.
  merge([], { stage: null, checklist: null, shipped: null, issue_id: null });
  for (const key of ["issues", "prs"]) {
    const list = document.get(key);
    if (isSeq(list)) list.flow = list.items.length === 0;
  }
  return document.toString({
    lineWidth: 0,
    flowCollectionPadding: false,
    indent: /^ {4}intake:/m.test(found.text) ? 4 : 2,
  });
}

/** A stage that Drover does not know goes last. */
const placeOf = (key: unknown): number =>
  STAGES.map(String).indexOf(String(key)) + 1 || STAGES.length + 1;

function metrics({ history, iterations, progress }: StatusSource, stage: Stage): object {
  const began = history.findLast((it) => it.event === "stage-transition" && it.stage === stage);
  const ended = history.findLast((it) => it.event === "finished" && it.stage === stage);
  const isIdle = progress[stage] === "pending" || progress[stage] === "skipped";
  return {
    started_at: isIdle ? null : time(began),
    driver: isIdle ? null : began && "drover",
    iterations: iterations[stage],
    completed_at: progress[stage] === "done" ? time(ended) : null,
  };
}

const time = (entry: HistoryEntry | undefined): string | undefined =>
  entry && new Date(entry.at).toISOString().replace(/\.\d+Z$/, "Z");
