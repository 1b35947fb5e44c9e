import type { App } from "../../app/app.ts";
import { pushPermission } from "../../app/push-permission.ts";
import { chooseShipping, type PushFlags } from "../../app/shipping.ts";
import { InputError } from "../../kernel/errors.ts";
import { remedy } from "../../kernel/remedy.ts";
import { clipWords } from "../../kernel/text.ts";
import type { Terms } from "../change/machine/terms.ts";
import { referenceIn } from "../change/request.ts";
import { prepareStart, requireText, type Start } from "../change/start.ts";
import { firstTime, timeZoneOf } from "./cron.ts";
import { refuseName } from "./machine/machine.ts";
import { schedulesState, tellSchedules } from "./store.ts";

export interface Addition extends Terms, Pick<PushFlags, "push" | "askToPush"> {
  readonly name: string;
  readonly text: string;
  readonly cron: string;
  readonly timeZone?: string | undefined;
}

/** Whatever a start would refuse or ask is met now, while a person is there. Gives what its changes would use. */
export async function addSchedule(
  app: App,
  addition: Addition,
): Promise<Pick<Start, "agents" | "shipping">> {
  const { name, text, agent, model, effort, check, setup, base, lane, local } = addition;
  const terms = { agent, model, effort, check, setup, base, lane, local };
  const taken = refuseName(await schedulesState(app), name);
  if (taken) throw InputError.from(taken.refused);
  requireText(text);
  const cron = addition.cron.trim();
  const timeZone = timeZoneOf(addition.timeZone);
  firstTime(cron, timeZone, Date.now());

  const start = await prepareStart(app, {
    ...terms,
    push: addition.push,
    askToPush: addition.askToPush,
  });
  const { location, config, agents } = start;
  if (await referenceIn(app, start, text)) {
    const message = `${text.trim()} names one item, and a schedule repeats. Say in words what to do each time.`;
    throw new InputError("bad_schedule", message);
  }
  // A permission that is taken back must hold, so the one to push is not among its terms.
  const shipping = await chooseShipping(app, location, config, terms);
  if (shipping.withheld?.code === "no_consent") await requireAnswer(app);

  const schedule = {
    ...{ name, cron, timeZone, terms, repo: location.root },
    title: clipWords(app.world.redact(text.slice(0, 2000)), 80),
    request: await app.world.blobs.put(text),
    // The person may have taken their time over a question.
    nextAt: firstTime(cron, timeZone, Date.now()),
  };
  await tellSchedules(app, { type: "add", schedule });
  return { agents, shipping };
}

async function requireAnswer(app: App): Promise<void> {
  const { forge, allowed } = await pushPermission(app);
  if (!forge || allowed !== null) return;
  const message = `You have not said whether Drover may push to ${forge.name}, and nobody will be there to ask.`;
  const remedies = [
    remedy("Allow pushing", "repeat_with", { push: true }),
    remedy("Keep its changes local", "repeat_with", { local: true }),
  ];
  throw new InputError("no_consent", message, { remedies });
}
