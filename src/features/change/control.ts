import type { App } from "../../app/app.ts";
import type { KindControl, ResumeRequest } from "../../app/kind.ts";
import { briefOf } from "../../app/views/brief.ts";
import type { RunRecord } from "../../kernel/engine.ts";
import type { Command } from "../../kernel/machine.ts";
import { carryOn } from "./carry-on.ts";
import { sinceShipped } from "./local-branch.ts";
import { mountedShip } from "./record.ts";
import { type ChangeResumeRequest, resumeCommand } from "./resume.ts";

/** One whose branch a person has moved takes that in, as with `change continue`. */
async function resume(app: App, record: RunRecord, request: ResumeRequest): Promise<Command> {
  const since = await sinceShipped(app, briefOf(app, record));
  if (since && since.code !== "merged") await carryOn(app, record.id, {});
  return resumeCommand(app, record.id, request as ChangeResumeRequest);
}

export const control: KindControl<App> = {
  resumeFlags: ["retry", "lane", "check", "setup", "until", "reloadConfig"],
  resume,
};

/** For a kind that mounts the ship step. Once that has begun, it is resumed as a change is. */
export function withShipControl(own: KindControl<App>): (record?: RunRecord) => KindControl<App> {
  const shipping: KindControl<App> = {
    ...own,
    resumeFlags: [...(control.resumeFlags ?? []), ...(own.resumeFlags ?? [])],
    resume: async (app, record, request) => ({
      ...(await own.resume?.(app, record, request)),
      ...(await resume(app, record, request)),
    }),
  };
  return (record) => (record && mountedShip(record) ? shipping : own);
}
