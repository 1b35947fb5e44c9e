import type { Reason } from "../../../kernel/errors.ts";
import type { Ending } from "../../../kernel/machine.ts";
import { some } from "../../../kernel/text.ts";
import { lineage, strandedBy, unmerged, unmet } from "./dependencies.ts";
import { unlanded } from "./landing.ts";
import { type Entry, inState, putOff, type QueueState } from "./state.ts";

const ids = (entries: readonly Entry[]): string =>
  some(
    entries.map(({ id }) => id),
    12,
  );

export function howToUnstrand(skipped: readonly Entry[]): string {
  return `You skipped ${ids([...new Set(skipped)])}, which others were told to follow. \`drover queue add ID\` takes it back. To land them without it, \`drover change reject\` it and \`drover change merge\` each of them.`;
}

/** For a queue that has nothing under way: how it ends, or else why it waits. */
export function conclusion(state: QueueState): Ending | Reason {
  const { plan, landing, halt, stopping, entries } = state;
  if (stopping) {
    const left = [...putOff(state), ...inState(state, "new", "ready")];
    const message = `You stopped it.${left.length > 0 ? ` \`drover queue start\` goes on with ${ids(left)}.` : ""}`;
    return { status: "cancelled", reason: { code: "stopped", message } };
  }
  if (!plan) return { code: "not_started", message: "`drover queue start` starts it." };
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
    const parts = [
      `Not merged: ${ids(stuck.filter((it) => !behind.includes(it))) || "what these depend on"}.`,
      moved.length > 0 &&
        `You have not approved the latest commit of ${ids(moved)}: \`drover queue merge\` lists it and asks.`,
      behind.length > 0 && `Halted behind that: ${ids(behind)}.`,
      orphans.length > 0 &&
        `What ${ids(orphans)} follows was rejected. \`drover change merge ID\` lands one without it.`,
      skipped.length > 0 && howToUnstrand(skipped),
      merged.length > 0 && `Merged: ${ids(merged)}.`,
      unbegun.length > 0 && `\`drover queue start\` drops the merges, and begins ${ids(unbegun)}.`,
    ];
    return { code: "merge_halted", message: parts.filter(Boolean).join(" ") };
  }

  const parked = inState(state, "parked");
  if (parked.length > 0) {
    return {
      code: "entries_waiting",
      message: `${ids(parked)} ${parked.length === 1 ? "needs" : "need"} you. The queue goes on from there.`,
    };
  }
  const unlisted = putOff(state).filter(({ reason }) => reason?.code === "not_listed");
  if (unlisted.length > 0) {
    const message = `The start that you confirmed did not list ${ids(unlisted)}. \`drover queue start\` goes on with that.`;
    return { code: "not_started", message };
  }
  const failed = inState(state, "failed");
  const stranded = inState(state, "ready").filter((it) => unmet(state, it));
  if (failed.length + stranded.length === 0) return { status: "succeeded", reason: null };
  const causes = lineage(state, stranded).filter((it) => it.state === "skipped");
  const parts = [
    failed.length > 0 && `Failed: ${ids(failed)}.`,
    causes.length > 0 && `Skipped: ${ids(causes)}.`,
    stranded.length > 0 && `Never begun, as they depend on that: ${ids(stranded)}.`,
    failed.length > 0 &&
      "`drover resume ID --retry` gives one another go, and then `drover queue resume` goes on.",
  ];
  return {
    status: "failed",
    reason: { code: "entries_failed", message: parts.filter(Boolean).join(" ") },
  };
}
