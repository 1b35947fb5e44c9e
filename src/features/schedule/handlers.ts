import type { App } from "../../app/app.ts";
import { idFor } from "../../app/site.ts";
import type { RunCommand } from "../../kernel/decide-run.ts";
import type { EffectContext, Handler, HandlerOf } from "../../kernel/effect.ts";
import { DroverError, explain } from "../../kernel/errors.ts";
import { type Remedy, remedy, showRun } from "../../kernel/remedy.ts";
import { prepareStart, storeChange } from "../change/start.ts";
import { nextTime } from "./cron.ts";
import { type Fate, fateOf } from "./last-change.ts";
import { fire, type Schedule } from "./machine/state.ts";

/** Each failure has been paid for, so after so many in a row a person must look. */
const MAX_FAILURES = 3;

/** What a schedule does with changes. */
interface Changes {
  fateOf(id: string, signal: AbortSignal): Promise<Fate>;
  /** Meets whatever would refuse the change, and gives the function that stores it. */
  prepare(schedule: Schedule, id: string): Promise<() => Promise<unknown>>;
}

function changesIn(app: App): Changes {
  return {
    fateOf: (id, signal) => fateOf(app, id, signal),
    async prepare({ name, repo, terms, request }, id) {
      const there = { ...app, cwd: repo };
      const prepared = await prepareStart(there, { ...terms, id });
      prepared.notes.push({ code: "scheduled", message: `The schedule ${name} started it.` });
      const text = await app.world.blobs.get(request);
      return () => storeChange(there, prepared, { text });
    },
  };
}

/** It returns its failures, because a throw would park every schedule. */
export function scheduleHandlers(app: App, changes = changesIn(app)): Record<string, Handler> {
  const firing: HandlerOf<typeof fire> = {
    async perform(schedule, context) {
      const outcome = await start(app, changes, schedule, context).catch((error: unknown) => {
        context.signal.throwIfAborted();
        return { reason: explain(error) };
      });
      // Counted from now, so that all the times that were missed come to this one.
      const after = Math.max(Date.now(), schedule.nextAt ?? 0);
      return { ...outcome, nextAt: nextTime(schedule.cron, schedule.timeZone, after) };
    },
  };
  return { [fire.kind]: firing };
}

async function start(
  app: App,
  changes: Changes,
  schedule: Schedule,
  context: EffectContext,
): Promise<{ change: string; failures: number }> {
  const { name, addedAt, nextAt, change: last } = schedule;
  const id = idFor(app.home, `schedule\0${name}\0${addedAt}\0${nextAt}`);
  const isStored = (await app.engine.list({ idPrefix: id })).length > 0;
  const asked = last === null ? Promise.resolve("over") : changes.fateOf(last, context.signal);
  // One that was stored before a crash must be owned up to, even if the forge is down now.
  const fate = await (isStored ? asked.catch(() => "over") : asked);
  const failures = fate === "failed" ? schedule.failures + 1 : 0;
  if (isStored) return { change: id, failures };
  if (last && fate === "unmerged") {
    const message = `Its last change, ${last}, is not merged or rejected yet.`;
    throw new DroverError("last_unmerged", message, { remedies: [showRun(last)] });
  }
  if (last && failures >= MAX_FAILURES) {
    const message = `Its last ${failures} changes failed. Try ${last} again, or reject it.`;
    const remedies: Remedy[] = [showRun(last), remedy("Reject it", "reject_change", { id: last })];
    throw new DroverError("keeps_failing", message, { remedies });
  }
  const store = await changes.prepare(schedule, id);
  if (last && fate === "needless") {
    const message = `It found nothing to change, and the schedule ${name} has since started ${id}.`;
    const cancel: RunCommand = { type: "cancel", reason: { code: "superseded", message } };
    await app.engine.send(last, cancel);
  }
  await store();
  context.faultPoint("schedule.stored");
  return { change: id, failures };
}
