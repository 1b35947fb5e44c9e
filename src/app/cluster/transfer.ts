import { hostname } from "node:os";
import type { HandoverServices } from "../../adapters/handover/commit-store.ts";
import type { Origin } from "../../adapters/handover/manifest.ts";
import { Mirror } from "../../adapters/handover/mirror.ts";
import { explain, type Reason } from "../../kernel/errors.ts";
import { isUnderWay } from "../../kernel/run.ts";
import type { Transfer } from "../../runtime/cluster/engine.ts";
import type { App } from "../app.ts";
import { viewOf } from "../kinds.ts";
import { dispatch } from "./dispatch.ts";

/** A run's documents come to whoever looks at it. Its branch and its zip come to whoever began it. */
export function transferOf(app: App, services: HandoverServices): Transfer {
  /** When each run had last changed as its status files were written. */
  const written = new Map<string, number>();
  return {
    dispatch: (request) => dispatch(app, services, request),
    withEdits: (run, send) => new Mirror(services, run).withEdits(send),

    async collect(record, { card, posted: { handover, pid } }) {
      if (!handover) return [];
      const origin = card.origin as Origin;
      const mirror = new Mirror(services, card.id);
      const bring = async (): Promise<Reason[]> => {
        await mirror.bringFiles(handover);
        const view = await viewOf(app, record);
        if (written.get(card.id) !== record.updatedAt) await view.writeCopies?.(app, record);
        written.set(card.id, record.updatedAt);
        const isBusy = pid !== null && isUnderWay(record.summary);
        if (isBusy || origin.home !== app.home.dir || origin.host !== hostname()) return [];
        await view.collected?.(record);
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
