import type { App } from "../../app/app.ts";
import type { KindControl } from "../../app/kind.ts";
import { briefOf } from "../../app/views/brief.ts";
import { carryOn } from "./carry-on.ts";
import { sinceShipped } from "./local-branch.ts";
import { type ChangeResumeRequest, resumeCommand } from "./resume.ts";

export const control: KindControl<App> = {
  resumeFlags: ["retry", "lane", "check", "setup", "until", "reloadConfig"],

  /** One whose branch a person has moved takes that in, as with `change continue`. */
  async resume(app, record, request) {
    const since = await sinceShipped(app, briefOf(app, record));
    if (since && since.code !== "merged") await carryOn(app, record.id, {});
    return resumeCommand(app, record.id, request as ChangeResumeRequest);
  },
};
