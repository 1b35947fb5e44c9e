import { type Reason, reasonOf } from "../../../kernel/errors.ts";
import type { Ending } from "../../../kernel/machine.ts";
import { type Remedy, remedy } from "../../../kernel/remedy.ts";
import { count, some } from "../../../kernel/text.ts";
import { lineage, strandedBy, unmerged, unmet } from "./dependencies.ts";
import { entriesUnder, leftByStop } from "./goals.ts";
import { unlanded } from "./landing.ts";
import { type Entry, inState, putOff, type QueueState } from "./state.ts";

const MAX_REMEDIES = 3;

const START = remedy("Start the queue", "start_queue", {});

const ids = (entries: readonly { id: string }[]): string =>
  some(
    entries.map(({ id }) => id),
    12,
  );

/** A remedy for each of the first few. The message names them all. */
const forEach = (entries: readonly Entry[], make: (id: string) => Remedy): Remedy[] =>
  [...new Set(entries)].slice(0, MAX_REMEDIES).map(({ id }) => make(id));

const mergeAlone = (id: string): Remedy => remedy(`Merge ${id} by itself`, "merge_change", { id });

export function howToUnstrand(
  skipped: readonly Entry[],
  behind: readonly Entry[],
): { message: string; remedies: Remedy[] } {
  return {
    message: `You skipped ${ids([...new Set(skipped)])}, which others were told to follow. Take it back. Or, to land them without it, reject it and merge each of them.`,
    remedies: [
      ...forEach(skipped, (id) =>
        remedy(`Take ${id} back`, "unskip_queued_change", { change: id }),
      ),
      ...forEach(skipped, (id) => remedy(`Reject ${id}`, "reject_change", { id })),
      ...forEach(behind, mergeAlone),
    ],
  };
}

function unmetGoal(state: QueueState): Reason | null {
  const goal = state.goals.find((it) => it.unmet);
  if (!goal?.unmet) return null;
  const message = `Every change has shipped, but the goal “${goal.title}” was not found to be met.`;
  return { code: "goal_unmet", message, remedies: [remedy("See why", "get_run", { id: goal.id })] };
}

/** A conflict that no author has been able to put right, if anything waits for that. */
function unresolvedConflict(state: QueueState): Reason | null {
  const behind = inState(state, "ready").filter((it) => unmet(state, it)?.conflict);
  const isAwaited = (it: Entry): boolean =>
    behind.some((other) => unmet(state, other) === it) ||
    state.goals.some((goal) => !goal.isChecked && entriesUnder(state, goal).includes(it));
  const stuck = state.entries.find((it) => it.conflict && isAwaited(it));
  if (!stuck?.conflict) return null;
  const { id, conflict, resolutions } = stuck;
  const parts = [
    conflict.reason.message,
    resolutions
      ? `Its author was sent back ${count(resolutions, "time")}, and it still does not fit.`
      : `It is ${stuck.state}, so its author was not sent back.`,
    behind.length > 0 && `Waiting for it: ${ids(behind)}.`,
  ];
  const unskip = remedy(`Take ${id} back`, "unskip_queued_change", { change: id });
  const remedies = [
    ...(stuck.reason?.code === "skipped" ? [unskip] : []),
    remedy("Try again", "resume_run", { id: state.run }),
    ...forEach(behind, (change) => remedy(`Skip ${change}`, "skip_queued_change", { change })),
  ];
  return { code: "pick_conflict", message: parts.filter(Boolean).join(" "), remedies };
}

/** For a queue that has nothing under way: how it ends, or else why it waits. */
export function conclusion(state: QueueState): Ending | Reason {
  const { plan, landing, halt, stopping, entries } = state;
  if (stopping) {
    const left = leftByStop(state);
    const reason: Reason =
      left.length === 0
        ? { code: "stopped", message: "You stopped it." }
        : {
            code: "stopped",
            message: `You stopped it. Starting it again goes on with ${ids(left)}.`,
            remedies: [START],
          };
    return { status: "cancelled", reason };
  }
  if (!plan) return { code: "not_started", message: "It has not been started.", remedies: [START] };
  if (halt) return halt;

  const asked = landing ? entries.filter(({ id }) => landing.ids.includes(id)) : entries;
  const stuck = landing ? unlanded(state, landing) : inState(state, "halted");
  if (stuck.length > 0) {
    const unbegun = landing ? inState(state, "ready").filter((it) => !unmet(state, it)) : [];
    const behind = stuck.filter((it) => it.state === "done" && unmerged(state, it));
    const merged = asked.filter((it) => it.state === "merged");
    const orphans = behind.filter((it) => unmerged(state, it)?.standing?.at === "closed");
    const skipped = behind
      .flatMap((it) => strandedBy(state, it) ?? [])
      .filter((it) => it.standing?.at !== "closed");
    const moved = stuck.filter((it) => it.reason?.code === "head_moved");
    const stranded = behind.filter((it) =>
      skipped.some((cause) => cause === strandedBy(state, it)),
    );
    const unstrand = skipped.length > 0 ? howToUnstrand(skipped, stranded) : null;
    const parts = [
      `Not merged: ${ids(stuck.filter((it) => !behind.includes(it))) || "what these depend on"}.`,
      moved.length > 0 && `You have not approved the latest commit of ${ids(moved)}.`,
      behind.length > 0 && `Halted behind that: ${ids(behind)}.`,
      orphans.length > 0 &&
        `What ${ids(orphans)} follows was rejected. Each can be merged without it.`,
      unstrand?.message,
      merged.length > 0 && `Merged: ${ids(merged)}.`,
      unbegun.length > 0 && `Starting the queue drops the merges, and begins ${ids(unbegun)}.`,
    ];
    const remedies = [
      ...(moved.length > 0 ? [remedy("List the commits, and be asked", "merge_queue", {})] : []),
      ...forEach(orphans, mergeAlone),
      ...(unstrand?.remedies ?? []),
      ...(unbegun.length > 0 ? [START] : []),
    ];
    return reasonOf({ code: "merge_halted", message: parts.filter(Boolean).join(" "), remedies });
  }

  const parked = inState(state, "parked");
  if (parked.length > 0) {
    return {
      code: "entries_waiting",
      message: `${ids(parked)} ${parked.length === 1 ? "needs" : "need"} you. The queue goes on from there.`,
    };
  }
  const unresolved = unresolvedConflict(state);
  if (unresolved) return unresolved;
  const unlisted = putOff(state).filter(({ reason }) => reason?.code === "not_listed");
  if (unlisted.length > 0) {
    const message = `The start that you confirmed did not list ${ids(unlisted)}.`;
    return { code: "not_started", message, remedies: [START] };
  }
  const failed = inState(state, "failed");
  const stranded = inState(state, "ready").filter((it) => unmet(state, it));
  if (failed.length + stranded.length === 0)
    return { status: "succeeded", reason: unmetGoal(state) };
  const causes = lineage(state, stranded).filter((it) => it.state === "skipped");
  const parts = [
    failed.length > 0 && `Failed: ${ids(failed)}.`,
    causes.length > 0 && `Skipped: ${ids(causes)}.`,
    stranded.length > 0 && `Never begun, as they depend on that: ${ids(stranded)}.`,
    failed.length > 0 && "Try one again, and then resume the queue.",
  ];
  const remedies = [
    ...forEach(failed, (id) => remedy(`Try ${id} again`, "resume_run", { id, retry: true })),
    ...(failed.length > 0 ? [remedy("Resume the queue", "resume_run", { id: state.run })] : []),
  ];
  return {
    status: "failed",
    reason: reasonOf({
      code: "entries_failed",
      message: parts.filter(Boolean).join(" "),
      remedies,
    }),
  };
}
