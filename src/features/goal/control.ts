import type { App } from "../../app/app.ts";
import type { KindControl } from "../../app/kind.ts";
import { hasEnded } from "../../kernel/run.ts";
import { entriesOf } from "../queue/record.ts";
import { steerQueue } from "../queue/steer.ts";
import { goalState } from "./record.ts";

export const control: KindControl<App> = {
  resumeFlags: ["retry"],
  resume: async (_app, _record, { retry }) => ({ type: "resume", ...(retry && { retry }) }),

  /** Its changes that have not shipped are skipped, and then it is cancelled as any run is. */
  async cancel(app, record) {
    const { queued } = goalState(record);
    if (!queued || hasEnded(record.summary.status)) return false;
    const ids = Object.values(queued.ids);
    const left = entriesOf(await app.engine.view(queued.queue)).filter(
      ({ id, branch, state }) =>
        ids.includes(id) && !branch && ["new", "ready", "running", "parked"].includes(state),
    );
    // Those at work go last, or the queue would begin the next in their place.
    left.sort((a, b) => Number(a.state === "running") - Number(b.state === "running"));
    for (const { id } of left) await steerQueue(app, queued.queue, { type: "skip", id });
    return false;
  },
};
