import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { hostname } from "node:os";
import { writeDurably } from "../../adapters/files/durable.ts";
import type { Depot } from "../../adapters/handover/commit-store.ts";
import type { Origin } from "../../adapters/handover/manifest.ts";
import { Mirror } from "../../adapters/handover/mirror.ts";
import { writeStatusOf } from "../../features/change/status-files.ts";
import type { RunRecord } from "../../kernel/engine.ts";
import { explain, type Reason } from "../../kernel/errors.ts";
import { isUnderWay } from "../../kernel/run.ts";
import type { Transfer } from "../../runtime/cluster/engine.ts";
import type { App } from "../app.ts";
import { generateState } from "../machines.ts";
import { dispatch } from "./dispatch.ts";

/** A run's documents come to whoever looks at it. Its branch and its zip come to whoever began it. */
export function transferOf(app: App, depot: Depot): Transfer {
  /** When each run had last changed as its status files were written. */
  const written = new Map<string, number>();
  return {
    dispatch: (request) => dispatch(app, depot, request),
    withEdits: (run, send) => new Mirror(depot, run).withEdits(send),

    async collect(record, { card, posted: { handover, pid } }) {
      if (!handover) return [];
      const origin = card.origin as Origin;
      const mirror = new Mirror(depot, card.id);
      const bring = async (): Promise<Reason[]> => {
        await mirror.bringFiles(handover);
        if (written.get(card.id) !== record.updatedAt) await writeStatusOf(app, record);
        written.set(card.id, record.updatedAt);
        const isBusy = pid !== null && isUnderWay(record.summary);
        if (isBusy || origin.home !== app.home.dir || origin.host !== hostname()) return [];
        await deliverZip(record);
        const obstacle = await mirror.bringCommits(origin, handover);
        return obstacle ? [obstacle] : [];
      };
      return app.exclusively(`mirror:${card.id}`, bring).catch((error: unknown) => {
        const message = `Its files are not on this machine yet. ${explain(error).message}`;
        return [{ code: "files_not_fetched", message }];
      });
    },
  };
}

/** A job whose zip goes to a folder meant one on this machine. */
async function deliverZip(record: RunRecord): Promise<void> {
  const { archive, upload, params } = generateState(record) ?? {};
  if (!archive || !upload || params?.store.kind !== "folder") return;
  const mark = `${archive.path}.delivered`;
  if (existsSync(mark)) return;
  await writeDurably(upload.location, await readFile(archive.path));
  await writeDurably(mark, "");
}
