import type { App } from "../../../app/app.ts";
import { askToPush } from "../../../cli/ask-to-push.ts";
import { type Attended, attend, report } from "../../../cli/attend.ts";
import { commandFor } from "../../../cli/command.ts";
import type { Invocation } from "../../../cli/invocation.ts";
import { heading } from "../../../cli/render/fields.ts";
import { laneOf, type RunFlags } from "../../../cli/run-flags.ts";
import { wordsOrStdin } from "../../../cli/stdin.ts";
import { invariant } from "../../../kernel/errors.ts";
import { carryOn } from "../carry-on.ts";
import type { Known } from "../find.ts";
import { openChangeFor } from "../open.ts";
import { START_CHANGE } from "../operations/start.ts";
import type { ChangeFlags, Started } from "../start.ts";
import { attachedFiles } from "./attach.ts";
import { offerCheck } from "./offer-check.ts";
import { opening } from "./render.ts";

export type StartFlags = Omit<ChangeFlags, "lane"> & RunFlags & { readonly attach?: string[] };

export const doChange = commandFor(
  START_CHANGE,
  async (invocation, { app, perform }, words: string[], flags: StartFlags) => {
    const text = (await wordsOrStdin(words)).join(" ");
    const open = await openChangeFor(app, text);
    if (open) return report(invocation, await goOn(invocation, app, open, flags));
    const started = await perform({ ...(await changeFlags(invocation, flags)), text });
    return report(invocation, await follow(invocation, app, started, flags));
  },
);

export async function changeFlags(invocation: Invocation, flags: StartFlags): Promise<ChangeFlags> {
  return {
    ...flags,
    lane: laneOf(flags),
    attachments: attachedFiles(flags.attach),
    check: flags.check ?? (await offerCheck(invocation)),
    askToPush: invocation.interactive ? askToPush : undefined,
  };
}

/** Says what a new change will use, and runs it. */
export function follow(
  invocation: Invocation,
  app: App,
  { id, params }: Started,
  { wait }: RunFlags,
): Promise<Attended> {
  invocation.tell(opening(invocation.progressStyle, id, params));
  return attend(invocation, app, id, { skipTimers: !wait });
}

/** Carries on with a change's run, or starts one for a folder of fab-kit's. */
export async function goOn(
  invocation: Invocation,
  app: App,
  { run, folder }: Known,
  flags: StartFlags,
): Promise<Attended> {
  if (run) {
    const attachments = attachedFiles(flags.attach);
    const command = await carryOn(app, run.id, { ...flags, attachments, lane: laneOf(flags) });
    invocation.tell(heading(invocation.progressStyle, run));
    return attend(invocation, app, run.id, { command, skipTimers: !flags.wait });
  }
  invariant(folder, "a change has a run or a folder");
  const { takeOverFolder } = await import("../fab/take-over.ts");
  return follow(
    invocation,
    app,
    await takeOverFolder(app, folder, await changeFlags(invocation, flags)),
    flags,
  );
}
