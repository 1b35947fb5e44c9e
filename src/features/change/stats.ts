import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import { requireRepository } from "../../adapters/git/repository.ts";
import type { App } from "../../app/app.ts";
import { type Fields, fieldAt } from "../../app/config/fab-yaml.ts";
import { loadApprovedConfig } from "../../app/config/load.ts";
import { stepsOf } from "../../app/views/steps.ts";
import { InputError } from "../../kernel/errors.ts";
import { spendOf } from "../../steps/usage.ts";
import { type FabFolder, findFolders, readFolder, readHistory } from "./fab/folders.ts";
import { isFabProject } from "./fab/project.ts";
import { changesIn } from "./find.ts";
import { analyse, type Row, type Stats } from "./lanes.ts";
import { LANES } from "./machine/state.ts";
import { HISTORY_FILE } from "./machine/status.ts";
import { CHANGES_DIR } from "./machine/survey.ts";
import { changeState } from "./record.ts";

/** Over a folder of fab-kit's changes, or with none over this repository's runs and folders. */
export async function statsOf(
  app: App,
  given: string | undefined,
  threshold?: number,
): Promise<Stats> {
  const rows: Row[] = [];
  if (given === undefined) {
    const location = await requireRepository(app.cwd, app.env);
    for (const { run, folder } of await changesIn(app, location, true)) {
      if (run?.change) rows.push(await rowOfRun(app, run.id));
      else if (folder) rows.push(await rowOfFolder(folder));
    }
    const { pipeline } = await loadApprovedConfig(app.env, location.root);
    return analyse(rows, threshold ?? pipeline.light_max_tasks);
  }

  const dir = resolve(app.cwd, given);
  if (!statSync(dir, { throwIfNoEntry: false })?.isDirectory())
    throw new InputError(
      "no_folder",
      `There is no folder ${dir}. Name a fab/changes folder, or a repository that has one.`,
    );
  for (const found of await findFolders(isFabProject(dir) ? join(dir, CHANGES_DIR) : dir))
    rows.push(await rowOfFolder(await readFolder(found)));
  return analyse(
    rows,
    threshold ?? (await loadApprovedConfig(app.env, null)).pipeline.light_max_tasks,
  );
}

export async function rowOfRun(app: App, id: string): Promise<Row> {
  const record = await app.engine.view(id);
  const { facts, reviews, lane, delivery, publication, params } = changeState(record);
  const { steps } = stepsOf(record, { limit: Number.POSITIVE_INFINITY, blobPath: String });
  const usage = spendOf(record.summary);
  const worked = steps.map(
    ({ startedAt, endedAt }) => Date.parse(endedAt ?? startedAt) - Date.parse(startedAt),
  );
  const inherited = params.folder?.history;
  const before = readHistory(inherited ? await app.world.blobs.get(inherited) : null);
  return {
    name: id,
    tasks: facts.plan?.tasks ?? null,
    reviewFailures: failedReviews(before) + reviews.filter(({ passed }) => !passed).length,
    hasPr: Boolean(delivery.pull?.url),
    lane,
    // A change that has not shipped would make its lane look quick and cheap.
    durationMs: publication && worked.reduce((sum, ms) => sum + ms, 0),
    costUsd: publication && usage.unpricedTurns === 0 ? usage.costUsd : null,
    problem: null,
  };
}

async function rowOfFolder(folder: FabFolder): Promise<Row> {
  const { name, status, problem } = folder;
  const history = readHistory(await folder.read(HISTORY_FILE));
  const lane = history.findLast(({ event }) => event === "weight")?.lane;
  const metric = (stage: string, key: string): number =>
    timeOf(fieldAt(status, "stage_metrics", stage, key));
  const entries = history.filter(
    ({ event, stage }) => event === "stage-transition" && stage === "apply",
  );
  // The status holds only the latest entry into apply.
  const began = timeOf(entries[0]?.ts) || metric("apply", "started_at");
  const durationMs = metric("hydrate", "completed_at") - began;
  return {
    name,
    tasks: await taskCount(folder),
    reviewFailures: failedReviews(history),
    hasPr: [status.prs, status.shipped].flat().some((url) => typeof url === "string" && url !== ""),
    lane: LANES.find((it) => it === lane) ?? null,
    durationMs: durationMs >= 0 ? durationMs : null,
    costUsd: null,
    problem,
  };
}

const failedReviews = (history: readonly Fields[]): number =>
  history.filter(({ event, result }) => event === "review" && result === "failed").length;

const timeOf = (written: unknown): number =>
  Date.parse(
    String(written)
      .replace(/(\.\d{3})\d+/, "$1")
      .replace(/(T.*[+-]\d\d)(\d\d)$/, "$1:$2"),
  );

/** By fab-kit's own rule, which is stricter than Drover's for a plan, so that both give one figure. */
async function taskCount({ read, status }: FabFolder): Promise<number | null> {
  const boxes = (text: string | undefined | null): number =>
    text?.match(/^- \[[ x]\]/gm)?.length ?? 0;
  const inPlan = /^## Tasks(?: [^\n]*)?$(.*?)(?=^## |(?!.))/ms.exec(
    (await read("plan.md")) ?? "",
  )?.[1];
  const stored = Number(fieldAt(status, "plan", "task_count"));
  return (
    boxes(inPlan) ||
    boxes(await read("tasks.md")) ||
    (Number.isInteger(stored) && stored > 0 ? stored : null)
  );
}
