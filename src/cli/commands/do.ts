import { openApp } from "../../app/app.ts";
import { type ChangeRequest, startChange } from "../../app/change/start.ts";
import { attend, report } from "../attend.ts";
import type { Invocation } from "../invocation.ts";
import { offerCheck } from "../offer-check.ts";
import { opening } from "../render/change.ts";
import { laneOf, type RunFlags } from "../run-flags.ts";
import { wordsOrStdin } from "../stdin.ts";

type Flags = Omit<ChangeRequest, "text" | "lane"> & RunFlags;

export async function doChange(
  invocation: Invocation,
  words: string[],
  flags: Flags,
): Promise<number> {
  const text = (await wordsOrStdin(words)).join(" ");
  const check = flags.check ?? (await offerCheck(invocation));
  const app = openApp(invocation);
  const { id, params } = await startChange(app, { ...flags, text, check, lane: laneOf(flags) });
  invocation.tell(opening(invocation.progressStyle, id, params));
  return report(invocation, await attend(invocation, app, id, { skipTimers: !flags.wait }));
}
