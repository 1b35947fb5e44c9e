import type { Reason } from "../../kernel/errors.ts";
import type { EntryFacts, QueueFacts } from "./machine/outline.ts";
import type { EntryState } from "./machine/state.ts";

// Why each entry is not moving, in words for a person: other entries go by their titles.

const WHICH: Readonly<Record<EntryState, string>> = {
  new: "has not begun",
  ready: "has not begun",
  running: "is under way",
  done: "is not merged yet",
  merging: "is being merged",
  merged: "is merged",
  parked: "needs you",
  failed: "has failed",
  halted: "could not be merged",
  skipped: "was skipped",
};

const SHIPPED: readonly EntryState[] = ["done", "merging", "halted", "merged"];

/** Why a queue begins nothing, by the code of its reason. */
const HALTS: Partial<Record<Reason["code"], string>> = {
  not_started: "The queue has not been started.",
  confirm_queue: "The queue's start is not confirmed yet.",
  paused: "The queue is paused.",
  stopped: "The queue was stopped. Starting it again goes on with this.",
  deadline: "The queue's deadline has passed.",
  confirm_merge: "Nothing begins until you have answered whether to merge.",
  merge_halted: "Nothing begins while the merge that you ordered is unfinished.",
  interrupted: "No process is running the queue.",
};

export const titled = ({ title }: Pick<EntryFacts, "title">): string => `“${title}”`;

const which = (entry: EntryFacts): string =>
  `${titled(entry)}, which ${entry.rejected ? "was rejected" : WHICH[entry.state]}`;

/** `reason` is the queue's own, and null while it runs. Gives null for an entry that is at work or over. */
export function whyWaiting(
  queue: QueueFacts,
  reason: Reason | null,
): (entry: EntryFacts) => string | null {
  const byId = new Map(queue.entries.map((it) => [it.id, it]));
  const parents = ({ after }: EntryFacts): EntryFacts[] =>
    after.flatMap((id) => byId.get(id) ?? []);
  const isMet = ({ state, branch }: EntryFacts): boolean =>
    SHIPPED.includes(state) && (queue.mode !== "merge-auto" || state === "merged" || !branch);
  const halted = queue.paused ? HALTS.paused : reason && (HALTS[reason.code] ?? null);

  function toBegin(entry: EntryFacts): string {
    const unmet = parents(entry).filter((it) => !isMet(it));
    if (unmet.length > 0) return `It waits for ${unmet.map(which).join(", and for ")}.`;
    if (entry.reason?.code === "dependency") return inWords(entry.reason);
    if (halted) return halted;
    if (reason && entry.state === "ready") return `The queue waits. ${inWords(reason)}`;
    if (entry.state === "new") return "Its intake comes next, or is under way.";
    if (queue.entries.some(({ state }) => state === "new"))
      return "It begins once every intake is done.";
    const ahead = queue.entries
      .slice(0, queue.entries.indexOf(entry))
      .findLast(
        (it) =>
          ["running", "merging"].includes(it.state) ||
          (it.state === "ready" && parents(it).every(isMet)),
      );
    const before = ahead ?? queue.entries.find(({ state }) => state === "running");
    return before ? `It waits for its turn, after ${titled(before)}.` : "It is next.";
  }

  function toMerge(entry: EntryFacts): string | null {
    if (!entry.branch) return null;
    if (entry.ahead === "proving") return "It is being proved ahead of its merge.";
    // A chain closes over what was dropped, and what it was told to follow does not.
    const first = parents(entry).find(
      (it) =>
        it.state !== "merged" &&
        (it.state === "skipped" ? entry.follows?.includes(it.id) : it.branch),
    );
    if (first) return `It can merge only after ${which(first)}.`;
    if (entry.verdict === "held" && !entry.accepted)
      return "Its proof is held until you accept the findings.";
    const isInLine =
      !reason && queue.entries.some(({ state, ahead }) => state === "merging" || ahead);
    if (isInLine) return "Another change is being merged first.";
    return queue.mode === "merge-auto" && halted ? halted : "It waits for you to merge it.";
  }

  const inWords = ({ message }: Reason): string =>
    message.replace(/:?\n.*/s, "").replace(/\b[a-z][a-z2-9]{7}\b/g, (word) => {
      const named = byId.get(word);
      return named ? titled(named) : word;
    });

  return (entry) => {
    if (entry.state === "new" || entry.state === "ready") return toBegin(entry);
    if (entry.state === "done") return toMerge(entry);
    const isMoving = ["running", "merging", "merged"].includes(entry.state);
    return entry.reason && !isMoving ? inWords(entry.reason) : null;
  };
}
