import { invariant } from "../../../kernel/errors.ts";
import { Draft, type EffectInput, type Machine } from "../../../kernel/machine.ts";
import { own } from "../../../kernel/record.ts";
import { delivered, judged } from "./answers.ts";
import { decideCommand, type FleetCommand } from "./commands.ts";
import { judge, look, markWindow, notify, poll, recheck, sendKeys, spawn } from "./contracts.ts";
import { begin, evolve, FLEET_EVENTS, type FleetDraft, type FleetEvent } from "./events.ts";
import { askForLook, changeFleet, isNewFailure, log } from "./moves.ts";
import { waitsEnded } from "./notes.ts";
import { owed } from "./owed.ts";
import { type FleetState, isTracking, type Job } from "./state.ts";
import { looked } from "./tick.ts";
import { polled, spawned } from "./watches.ts";

/** The panes, watches and notes of one tmux server. It never ends. */
export const fleetMachine: Machine<
  FleetState,
  FleetEvent,
  Pick<FleetState, "socket">,
  FleetCommand
> = {
  kind: "fleet",
  format: 1,
  events: FLEET_EVENTS,
  begin,
  evolve,
  owed,
  ending: () => null,
  outline: (state) => ({
    title: "The fleet",
    repo: null,
    due: isTracking(state) || Object.keys(state.jobs).length > 0,
  }),
  decide(state, input) {
    const draft = new Draft(state, evolve);
    if (input.type === "start") return [];
    if (input.type === "command")
      return decideCommand(draft, input.command, input.at) ?? draft.events;
    const job = own(state.jobs, input.key);
    // The judge's turn reports its session and its usage, which the meter has already.
    if (job && input.type === "report") return [];
    if (job) {
      draft.add({ type: "job.ended", key: input.key });
      finished(draft, job, input);
    } else {
      // What is left is the hooks' bell, which reports, and the timer.
      changeFleet(draft, { followUps: 0 });
      askForLook(draft, input.type === "report" ? "look" : "tick");
    }
    return draft.events;
  },
};

function finished(draft: FleetDraft, job: Job, input: EffectInput): void {
  const { at } = input;
  switch (job.do) {
    case "look":
      return looked(draft, job.tick, look.result(input), at);
    case "judge":
      return judged(draft, job, judge.result(input), at);
    case "send":
      return delivered(draft, job, sendKeys.result(input), at);
    case "mark": {
      const { error } = markWindow.result(input) ?? {};
      if (error) log(draft, "rename_skipped", job.name, `window rename skipped (${error}).`);
      return;
    }
    case "recheck": {
      const { merged, error } = recheck.result(input);
      if (isNewFailure(draft, "recheck", error !== null))
        log(draft, "recheck_failed", "notes", error ?? "");
      return waitsEnded(draft, merged, at);
    }
    case "notify":
      for (const { channel, error } of notify.result(input)) {
        const line = `notify failed (${channel}). Continuing. ${error}`;
        if (isNewFailure(draft, channel, error !== null))
          log(draft, "notify_failed", job.notice.about, line);
      }
      return;
    default: {
      const watch = own(draft.state.watches, job.watch);
      invariant(watch, "a job outlived its watch");
      if (job.do === "poll") polled(draft, watch, poll.result(input), at);
      else spawned(draft, watch, { items: job.items, at }, spawn.result(input));
    }
  }
}
