import { noted } from "../../../kernel/common-events.ts";
import type { Reason } from "../../../kernel/errors.ts";
import { type Refusal, refuse } from "../../../kernel/machine.ts";
import { remedy } from "../../../kernel/remedy.ts";
import { some } from "../../../kernel/text.ts";
import { forgetConflicts } from "./conflicts.ts";
import { forgetQuota } from "./delays.ts";
import { lineage, strandedBy } from "./dependencies.ts";
import type { QueueDraft } from "./events.ts";
import { halt } from "./halt.ts";
import { change, endJob, lookAt } from "./jobs.ts";
import { howToUnstrand } from "./outcome.ts";
import { isMidway } from "./schedule.ts";
import { unskip } from "./skipping.ts";
import {
  type Entry,
  entryOf,
  type Goal,
  inState,
  knownCommits,
  type Listed,
  type MergeTerms,
  type Plan,
  putOff,
  startable,
} from "./state.ts";

export type QueueCommand = { readonly wakes?: boolean } & (
  | { readonly type: "add"; readonly entries: readonly Listed[]; readonly goal?: Goal }
  | {
      readonly type: "start";
      readonly plan: Plan;
      /** The entries that the person was shown, if not all that are there now. */
      readonly listed?: readonly string[] | undefined;
      readonly confirmed: boolean;
      /** What the rehearsal found, for someone who was not told of it as it ran. */
      readonly found?: readonly string[];
    }
  | { readonly type: "resume" }
  /** Like `resume`, but it only looks at what people have done meanwhile. */
  | { readonly type: "look" }
  /** The kernel's `pause` would end the agents at work. This lets them finish. */
  | { readonly type: "hold" }
  | { readonly type: "skip"; readonly id: string }
  | { readonly type: "unskip"; readonly id: string; readonly isLatest: boolean }
  | { readonly type: "stop"; readonly now: boolean }
  | ({
      readonly type: "merge";
      readonly only: readonly string[] | null;
      /** By entry, where a change has a newer commit than the queue has heard of. */
      readonly commits?: Readonly<Record<string, string>>;
      readonly confirmed: boolean;
    } & MergeTerms)
);

export function decideCommand(draft: QueueDraft, command: QueueCommand): Refusal | null {
  switch (command.type) {
    case "add":
      return add(draft, command);
    case "start":
      return start(draft, command);
    case "resume":
      return resume(draft);
    case "look":
      if (!draft.state.ending) lookAt(draft, inState(draft.state, "parked"), false);
      return null;
    case "hold":
      if (draft.state.ending) return ended(draft.state.run);
      halt(draft, {
        code: "paused",
        message: "Paused by you. What was under way has finished.",
        remedies: [remedy("Resume the queue", "resume_run", { id: draft.state.run })],
      });
      return null;
    case "skip":
      return skip(draft, command.id);
    case "unskip": {
      const entry = entryOf(draft.state, command.id);
      return entry ? unskip(draft, entry, command.isLatest) : unknown([command.id]);
    }
    case "stop":
      return stop(draft, command.now);
    case "merge":
      return orderLanding(draft, command);
    default:
      return refuse("unknown_command", "A queue does not take that command. Upgrade Drover.");
  }
}

export function ended(queue: string): Refusal {
  return refuse(
    "queue_ended",
    `The queue ${queue} has ended.`,
    remedy("Begin another", "add_to_queue", {}),
  );
}

function unknown(ids: readonly string[]): Refusal {
  return refuse(
    "unknown_entry",
    `${some(ids)} is not in the queue.`,
    remedy("List what is", "get_queue", {}),
  );
}

/** An entry that is there already only gains dependencies. Nothing is added if any is refused. */
function add(draft: QueueDraft, { entries, goal }: QueueCommand & { type: "add" }): Refusal | null {
  if (draft.state.ending || draft.state.stopping) return ended(draft.state.run);
  for (const entry of entries) {
    const { id, after } = entry;
    const known = entryOf(draft.state, id);
    const missing = after.filter((other) => other !== id && !entryOf(draft.state, other));
    if (missing.length > 0) return unknown(missing);
    const earlier = lineage(
      draft.state,
      after.flatMap((other) => entryOf(draft.state, other) ?? []),
    );
    if (after.includes(id) || earlier.some((it) => it.id === id)) {
      return refuse(
        "dependency_cycle",
        `${id} cannot follow ${some(after)}: that would make it wait for itself.`,
      );
    }
    if (!known) draft.add({ type: "entry.added", entry });
    else if (after.length > 0 && known.standing?.released) {
      return refuse("already_begun", `${id} has begun, so it is too late to say what it follows.`);
    } else {
      const again = known.state === "skipped" && { state: "new" as const, reason: null };
      change(draft, id, { after: [...new Set([...known.after, ...after])], ...again });
    }
  }
  if (goal && !draft.state.goals.some(({ id }) => id === goal.id))
    draft.add({ type: "goal.added", goal });
  return null;
}

function start(
  draft: QueueDraft,
  {
    plan,
    listed = startable(draft.state),
    confirmed,
    found = [],
  }: QueueCommand & { type: "start" },
): Refusal | null {
  const { state } = draft;
  if (state.confirmed && state.plan?.mode !== plan.mode) {
    const message = `This queue runs in ${state.plan?.mode}, and that is fixed. Once it is stopped, the next can have another mode.`;
    return refuse("mode_fixed", message, remedy("Stop the queue", "stop_queue", {}));
  }
  if (state.ending) draft.add({ type: "queue.ended", ending: null });
  for (const { id } of putOff(state).filter((it) => listed.includes(it.id)))
    change(draft, id, { state: "new", reason: null });
  draft.add({ type: "queue.planned", plan, listed });
  forgetQuota(draft);
  for (const message of found) draft.add(noted("rehearsed", message));
  // A yes to the question that was open is no answer to this one.
  if (state.rest?.for === "start") draft.add({ type: "queue.rested", rest: null });
  if (confirmed && !state.confirmed) confirmStart(draft);
  if (inState(state, "merging").length === 0) draft.add({ type: "landing.ordered", landing: null });
  if (state.confirmed) carryOn(draft);
  else if (state.halt) draft.add({ type: "queue.halted", reason: null });
  return null;
}

/** What is added from here on runs unasked, since adding it to a queue that runs asks for that. */
export function confirmStart(draft: QueueDraft): void {
  const { listed } = draft.state;
  const reason: Reason = {
    code: "not_listed",
    message: "It was added after the start had been asked for.",
  };
  for (const { id } of inState(draft.state, "new").filter((it) => !listed.includes(it.id)))
    change(draft, id, { state: "skipped", reason });
  draft.add({ type: "queue.confirmed" });
}

function resume(draft: QueueDraft): null {
  const { ending, plan, halt: halted } = draft.state;
  if (ending?.status === "failed") draft.add({ type: "queue.ended", ending: null });
  else if (ending) return null;
  // To go on after the deadline is to lift it.
  if (halted?.code === "deadline" && plan)
    draft.add({ type: "queue.planned", plan: { ...plan, deadlineMs: null } });
  carryOn(draft);
  return null;
}

function carryOn(draft: QueueDraft): void {
  const { halt: halted, confirmed, landing, jobs } = draft.state;
  if (halted) draft.add({ type: "queue.halted", reason: null });
  if (!confirmed) return;
  forgetConflicts(draft);
  // Those that will set an agent to work again wait for the scheduler to find them room.
  for (const { id } of inState(draft.state, "parked").filter(isMidway))
    if (!landing && !jobs[id]) change(draft, id, { state: "new" });
  lookAt(draft, inState(draft.state, "done", "parked", "failed", "halted"), true);
}

function skip(draft: QueueDraft, id: string): Refusal | null {
  const entry = entryOf(draft.state, id);
  if (!entry) return unknown([id]);
  if (entry.state === "merged")
    return refuse("already_merged", `${id} is merged, so there is nothing to skip.`);
  const { landing } = draft.state;
  endJob(draft, id, "skipped", "you skipped it");
  const reason: Reason = { code: "skipped", message: "You skipped it." };
  change(draft, id, { state: "skipped", reason, ...(entry.conflict && { conflict: null }) });
  if (landing)
    draft.add({
      type: "landing.ordered",
      landing: { ...landing, ids: landing.ids.filter((it) => it !== id) },
    });
  return null;
}

/** Any stop drops the merges that were ordered, so that nothing lands after it. */
function stop(draft: QueueDraft, now: boolean): Refusal | null {
  const { ending, landing, entries, jobs } = draft.state;
  if (ending) return ended(draft.state.run);
  draft.add({ type: "queue.stopping" });
  if (!now && !landing) return null;
  halt(draft, { code: "stopped", message: "You stopped it." });
  for (const { id, state, standing } of entries.filter(
    (it) => jobs[it.id] && jobs[it.id]?.work.do !== "disarm",
  )) {
    endJob(draft, id, "cancelled", "you stopped the queue");
    change(draft, id, {
      // One that has shipped and was only being looked at again is still there to be merged.
      state:
        state === "merging" || (state !== "running" && standing?.at === "shipped")
          ? "done"
          : "skipped",
      reason: { code: "stopped", message: "You stopped the queue." },
    });
  }
  for (const { id } of draft.state.goals) endJob(draft, id, "cancelled", "you stopped the queue");
  return null;
}

function orderLanding(
  draft: QueueDraft,
  command: QueueCommand & { type: "merge" },
): Refusal | null {
  const { state } = draft;
  const { only, confirmed, method, allowUnchecked } = command;
  const missing = (only ?? []).filter((id) => !entryOf(state, id));
  if (missing.length > 0) return unknown(missing);
  if (!state.confirmed)
    return refuse(
      "queue_busy",
      "The queue has not run yet.",
      remedy("Start it", "start_queue", {}),
    );
  if (inState(state, "running").length > 0) {
    const message = "The queue is still at work. Let it finish, or pause it, and then merge.";
    return refuse("queue_busy", message, remedy("Pause it", "pause_queue", {}));
  }
  const canLand = ({ state: now, standing }: Entry): boolean =>
    now !== "skipped" && Boolean(standing?.work);
  const wanted = state.entries.filter((it) => (only ? only.includes(it.id) : canLand(it)));
  const unshipped = wanted.find((it) => !canLand(it));
  if (unshipped)
    return refuse(
      "not_shipped",
      `${unshipped.id} is ${unshipped.state}, and has nothing to merge.`,
    );
  if (wanted.length === 0)
    return refuse(
      "not_shipped",
      "No change in the queue has shipped.",
      remedy("See where each stands", "get_queue", {}),
    );
  const needed = lineage(state, wanted).filter(
    (it) => it.state !== "merged" && canLand(it) && !wanted.includes(it),
  );
  if (only && needed.length > 0) {
    const ids = [...needed, ...wanted].map(({ id }) => id);
    return refuse(
      "depends_on_unmerged",
      `That depends on ${some(needed.map(({ id }) => id))}, which must land first.`,
      remedy("Land them all", "merge_entries", { ids }),
    );
  }
  const causes = wanted.filter((it) => it.state !== "merged").map((it) => strandedBy(state, it));
  const skipped = causes.flatMap((it) => (it && it.standing?.at !== "closed" ? it : []));
  if (skipped.length > 0 && skipped.length === causes.length)
    return { refused: { code: "depends_on_unmerged", ...howToUnstrand(skipped, wanted) } };
  const stopped = state.ending?.status === "cancelled" ? state.ending.reason : null;
  const lifted = stopped ?? state.landing?.lifted ?? state.halt;
  if (state.ending) draft.add({ type: "queue.ended", ending: null });
  draft.add({ type: "queue.halted", reason: null });
  const ids = wanted.map(({ id }) => id);
  const commits = { ...knownCommits(state), ...command.commits };
  draft.add({
    type: "landing.ordered",
    landing: { ids, commits, method, allowUnchecked, confirmed, lifted },
  });
  forgetConflicts(draft);
  // A person may have revised, accepted or merged any of them since.
  lookAt(draft, inState(state, "done", "halted"), false);
  lookAt(
    draft,
    wanted.filter((it) => ["parked", "failed"].includes(it.state)),
    false,
  );
  return null;
}
