import type { Status } from "../../../kernel/run.ts";
import { consider, send } from "./answers.ts";
import type { Failed, Look, PaneReport } from "./contracts.ts";
import type { FleetDraft } from "./events.ts";
import {
  askForLook,
  beginJob,
  changeFleet,
  changePane,
  dropJobs,
  enrol,
  follow,
  isNewFailure,
  log,
  remove,
  tell,
} from "./moves.ts";
import {
  awaitedMerges,
  type Delta,
  type Entry,
  hasJob,
  isStuck,
  isTracking,
  nameOf,
  type PaneLoss,
  type Seen,
} from "./state.ts";
import { pollWatches, settleWatches } from "./watches.ts";

const NUDGE = "You have been idle for a while. Carry on with your task, or say what is in the way.";

const FATES: Readonly<Record<PaneLoss, string>> = {
  pane_death: "is gone",
  pane_mismatch: "now holds something else",
  agent_exited: "is back at a shell, as its agent has exited",
};

/** Takes in one snapshot. A look that a hook asked for does all that a tick does for panes. */
export function looked(draft: FleetDraft, isTick: boolean, look: Look | Failed, at: number): void {
  const wasTracking = isTracking(draft.state);
  if (isNewFailure(draft, "look", "error" in look) && "error" in look)
    log(draft, "look_failed", "operator", look.error);
  const deltas = "error" in look ? [] : absorb(draft, look, at);
  if (isTick) ticked(draft, deltas, at);
  if (wasTracking && !isTracking(draft.state))
    log(draft, "all_complete", "operator", "All monitored changes complete.");
  const { again } = draft.state;
  changeFleet(draft, { again: null });
  if (again) askForLook(draft, again);
}

/** The part of a tick that needs no pane. */
export function ticked(draft: FleetDraft, deltas: readonly Delta[], at: number): void {
  draft.add({ type: "fleet.ticked", tick: { count: draft.state.tick.count + 1, at, deltas } });
  pollWatches(draft);
  if (awaitedMerges(draft.state).length > 0 && !hasJob(draft.state, (it) => it.do === "recheck"))
    beginJob(draft, { do: "recheck" });
}

function absorb(draft: FleetDraft, look: Look, at: number): Delta[] {
  changeFleet(draft, { settings: look.settings });
  for (const worker of look.workers)
    if (draft.state.followed.includes(worker.change ?? "")) enrol(draft, worker, at);
  const deltas = look.sightings.flatMap((sighting) => {
    const entry = draft.state.entries[sighting.pane];
    return entry?.birth === sighting.birth ? sighted(draft, entry, sighting, at) : [];
  });
  for (const change of draft.state.followed)
    if (["complete", "ended"].includes(look.changes[change] ?? "")) follow(draft, change, false);
  settleWatches(draft, look.changes);
  return deltas;
}

/** A pane that has met its fate keeps its baseline, and its agent's state is unknown. */
export function seenAfter({ seen }: Entry, sighting: PaneReport, at: number): Seen {
  if (sighting.fate) return { ...seen, fate: sighting.fate, agent: null };
  const { agent, stage, complete, pr, queued } = sighting;
  const since = sighting.since ?? (agent === seen.agent ? seen.since : at);
  return { fate: null, agent, since, stage, complete, pr, queued };
}

function whatNext(change: string, status: Status, isServed: boolean): string {
  if (status === "waiting") return `${change} waits for you.`;
  if (status !== "running") return `${change} ${status === "cancelled" ? "was" : "has"} ${status}.`;
  return isServed
    ? `The operator carries ${change} on in the background.`
    : `No operator is running here to carry ${change} on.`;
}

function sighted(draft: FleetDraft, before: Entry, sighting: PaneReport, at: number): Delta[] {
  const { pane } = before;
  const seen = seenAfter(before, sighting, at);
  const deltas: Delta[] = [];
  const delta = (kind: Delta["kind"], message: string, isNews = true): void => {
    deltas.push({ kind, pane, change: before.change, message });
    if (isNews) log(draft, kind, nameOf(before), message);
  };

  if (sighting.fate) {
    // A worker's pane closes with each turn, and its run sees to any other end.
    if (before.role === "worker") {
      remove(draft, before);
      return [];
    }
    const isNews = before.seen.fate !== sighting.fate;
    const { run } = sighting;
    const after = run ? ` ${whatNext(nameOf(before), run, draft.state.served)}` : "";
    const message = `Pane ${pane} ${FATES[sighting.fate]}.${after}`;
    delta(sighting.fate, message, isNews);
    if (isNews) tell(draft, before, "agent lost", message);
    dropJobs(draft, (job) => job.do === "judge" && job.pane === pane);
    changePane(draft, pane, { seen, asking: null });
  } else {
    const [from, to] = [before.seen.stage, seen.stage];
    changePane(draft, pane, {
      seen,
      session: sighting.session,
      ...(before.change === null && { change: sighting.hosts, hosts: sighting.hosts }),
      ...(from !== to && { transitionAt: at, stall: null }),
    });
    if (from !== null && to !== null && from !== to) {
      const failed = from === "review" && to === "apply";
      delta(
        failed ? "review_fail" : "stage_advance",
        `${from} → ${to}${failed ? ", to rework" : ""}`,
      );
    }
    const entry = draft.state.entries[pane] ?? before;
    if (seen.complete)
      delta("completion", `Complete. ${seen.pr ?? ""}`.trim(), !before.seen.complete);
    else consider(draft, entry, sighting, at);
    if (!sighting.prompt) prod(draft, entry, at);
  }
  // What is logged here commits with the removal, so no crash can come between the two.
  if (draft.state.served && (seen.fate || seen.complete)) remove(draft, before);
  return deltas;
}

/** One nudge for each stage, where Drover may type at all. After that it is a person's. */
function prod(draft: FleetDraft, entry: Entry, at: number): void {
  const { pane, stall, seen } = entry;
  const isBusy = hasJob(draft.state, (job) => job.do === "send" && job.pane === pane);
  if (!isStuck(entry, draft.state.settings, at) || stall === "flagged" || isBusy) return;
  if (stall === null && entry.autoAnswer) {
    changePane(draft, pane, { stall: "nudged" });
    send(draft, entry, { by: "nudge", text: NUDGE, confirmed: false }, null);
    return;
  }
  const message = `Appears stuck at ${seen.stage}. Manual investigation recommended.`;
  changePane(draft, pane, { stall: "flagged" });
  log(draft, "stuck", nameOf(entry), message);
  tell(draft, entry, "stuck agent", message);
}
