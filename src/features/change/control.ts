import type { App } from "../../app/app.ts";
import { plainResume } from "../../app/control.ts";
import type { KindControl } from "../../app/kind.ts";
import { briefOf } from "../../app/views/brief.ts";
import { carryOn } from "./carry-on.ts";
import { sinceShipped } from "./local-branch.ts";
import { refuseOpenChange } from "./open.ts";
import { type ChangeResumeRequest, resumeCommand } from "./resume.ts";
import { type ChangeRequest, startChange } from "./start.ts";

export const control: KindControl<App> = {
  async start(app, request: ChangeRequest, once) {
    await refuseOpenChange(app, request.text);
    return (await startChange(app, { ...request, id: once?.id })).id;
  },

  /** One whose branch a person has moved takes that in, as with `change continue`. */
  async resume(app, record, request) {
    await plainResume(app, record, { verify: request.verify });
    const since = await sinceShipped(app, briefOf(app, record));
    if (since && since.code !== "merged") await carryOn(app, record.id, {});
    return resumeCommand(app, record.id, request as ChangeResumeRequest);
  },
};
