import type { App } from "../../app/app.ts";
import type { KindControl } from "../../app/kind.ts";
import { hasEnded } from "../../kernel/run.ts";
import { requireAsAsked } from "./confirm.ts";
import { orderStop, steerQueue } from "./steer.ts";

export const control: KindControl<App> = {
  /** The usual pause would end the agents at work. This lets them finish. */
  async pause(app, { id, summary }) {
    if (!hasEnded(summary.status)) await steerQueue(app, id, { type: "hold" });
    return !hasEnded(summary.status);
  },

  /** It has merges to call off, which a run that is cancelled can no longer do. */
  async cancel(app, { id, summary }) {
    if (!hasEnded(summary.status)) await orderStop(app, id, true);
    return !hasEnded(summary.status);
  },

  async checkAnswer(app, { run, reason }, { option }) {
    if (reason.code === "confirm_merge" && option === "yes") await requireAsAsked(app, run);
  },
};
