import type { App } from "../../app/app.ts";
import type { KindControl } from "../../app/kind.ts";

export const control: KindControl<App> = {
  resumeFlags: ["retry"],
  resume: async (_app, _record, { retry }) => ({ type: "resume", ...(retry && { retry }) }),
};
