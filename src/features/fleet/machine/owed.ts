import type { Effect } from "../../../kernel/effect.ts";
import { invariant, type Reason } from "../../../kernel/errors.ts";
import { own } from "../../../kernel/record.ts";
import { timer } from "../../../kernel/waits.ts";
import {
  judge,
  type LookSpec,
  listen,
  look,
  markWindow,
  notify,
  poll,
  recheck,
  sendKeys,
  spawn,
} from "./contracts.ts";
import {
  awaitedMerges,
  type FleetState,
  hasJob,
  intervalMs,
  isTracking,
  type Job,
} from "./state.ts";

const BETWEEN_TICKS: Reason = { code: "between_ticks", message: "Waiting for the next tick." };

export function owed(state: FleetState): Effect[] {
  const { served, socket, jobs, entries, followed } = state;
  const effects = Object.entries(jobs).map(([key, job]) => effectOf(state, key, job));
  if (!served || !isTracking(state)) return effects;
  if (socket && Object.keys(entries).length + followed.length > 0)
    effects.push(listen.owe("listen", { socket }));
  if (state.again !== "tick" && !hasJob(state, (job) => job.do === "look" && job.tick)) {
    const untilMs = state.tick.at + intervalMs(state);
    effects.push(timer.owe(`tick@${untilMs}`, { untilMs, reason: BETWEEN_TICKS }));
  }
  return effects;
}

export function lookSpec({ socket, entries, followed, watches }: FleetState): LookSpec {
  const changes = Object.values(watches).flatMap(({ active, stopStage }) =>
    active.map(({ change }) => ({ change, stopStage })),
  );
  return { socket, entries: Object.values(entries), followed, changes };
}

function effectOf(state: FleetState, key: string, job: Job): Effect {
  const { socket, session } = state;
  switch (job.do) {
    case "look":
      return look.owe(key, lookSpec(state));
    case "judge":
      return judge.owe(key, job);
    case "send":
      return sendKeys.owe(key, { socket, ...job });
    case "mark":
      return markWindow.owe(key, { socket, ...job });
    case "recheck":
      return recheck.owe(key, { notes: awaitedMerges(state) });
    case "notify":
      return notify.owe(key, job.notice);
    default: {
      const watch = own(state.watches, job.watch);
      invariant(watch, "a job outlived its watch");
      const [item] = job.do === "spawn" ? job.items : [];
      const entries = Object.values(state.entries);
      return item
        ? spawn.owe(key, { socket, watch, item, entries, session })
        : poll.owe(key, { watch });
    }
  }
}
