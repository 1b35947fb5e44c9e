import { noted } from "../../../kernel/common-events.ts";
import { remedy } from "../../../kernel/remedy.ts";
import { beginResolutions } from "./conflicts.ts";
import { delayOf, endPastDelays, type Leave, passesQuota } from "./delays.ts";
import {
  inOrder,
  isDropped,
  lineage,
  parentsOf,
  predecessor,
  startingPointOf,
  unmerged,
  unmet,
} from "./dependencies.ts";
import type { QueueDraft } from "./events.ts";
import { beginConclusions } from "./goals.ts";
import { beginGuesses, discardWrongGuesses, isGuessing, reposAwaitingGuess } from "./guesses.ts";
import { halt } from "./halt.ts";
import { beginJob, change, lookAt } from "./jobs.ts";
import { closeLanding, mayMerge, orderFor, termsIfReady, unlanded } from "./landing.ts";
import { conclusion } from "./outcome.ts";
import { placesTaken, returnToPlaces } from "./places.ts";
import { type Entry, entryOf, inState, type QueueState, type Rest } from "./state.ts";

/** Intakes are short and independent, and the person is waiting for their questions. */
const INTAKES_AT_ONCE = 4;

/** Begins all that may begin. If then nothing is under way, the queue rests or ends. */
export function schedule(draft: QueueDraft, at: number, leave: Leave | null): void {
  if (draft.state.ending) return;
  endPastDelays(draft, at);
  const { plan, confirmed, landing, overQuota } = draft.state;
  for (const entry of draft.state.entries.filter((it) => it.mayBeArmed && it.state !== "merging")) {
    if (!draft.state.jobs[entry.id]) beginJob(draft, entry, { do: "disarm" });
  }
  if (plan && confirmed) {
    if (
      plan.deadlineMs !== null &&
      at >= plan.deadlineMs &&
      !landing &&
      inState(draft.state, "new", "ready").some(({ standing }) => !standing?.released)
    ) {
      halt(draft, {
        code: "deadline",
        message: `Its deadline has passed, so nothing more was begun.${overQuota ? " Until then it had waited, because its quota was used." : ""}`,
        remedies: [remedy("Go on with the rest", "start_queue", {})],
      });
    }
    returnToPlaces(draft);
    beginIntakes(draft);
    discardWrongGuesses(draft);
    if (!plan.notBefore || landing) {
      resumeMidway(draft);
      beginGuesses(draft);
      beginMerges(draft);
      if (mayBegin(draft.state)) {
        beginResolutions(draft, (plan.parallel ?? 1) - placesTaken(draft.state, "running"));
        if (!landing) beginConclusions(draft);
      }
      beginChanges(draft, leave);
    }
  }
  if (isBusy(draft.state)) return rest(draft, null);

  if (landing?.confirmed && unlanded(draft.state, landing).length === 0) closeLanding(draft);
  const { stopping, looked, halt: halted } = draft.state;
  if (!stopping && !confirmed && plan) return rest(draft, { for: "start" });
  if (!stopping && landing && !landing.confirmed) return rest(draft, { for: "merge" });
  const parked = inState(draft.state, "parked");
  if (!looked && parked.length > 0 && !halted && !stopping) {
    // A person may have answered one of them while the others ran.
    draft.add({ type: "queue.looked", looked: true });
    return lookAt(draft, parked, false);
  }
  const delay = delayOf(draft.state, at);
  if (delay) return rest(draft, { for: "time", ...delay });
  const outcome = conclusion(draft.state);
  if ("code" in outcome) return rest(draft, { for: "resume", reason: outcome });
  rest(draft, null);
  draft.add({ type: "queue.ended", ending: outcome });
}

const isBusy = ({ jobs, entries }: QueueState): boolean =>
  Object.keys(jobs).length > 0 || entries.some(isGuessing);

const mayBegin = ({ halt, stopping }: QueueState): boolean => !halt && !stopping;

type Unkeyed<T> = T extends unknown ? Omit<T, "key"> : never;

function rest(draft: QueueDraft, why: Unkeyed<Rest> | null): void {
  const { rest: now, serial } = draft.state;
  if (JSON.stringify(now) === JSON.stringify(why && { key: now?.key, ...why })) return;
  draft.add({ type: "queue.rested", rest: why && { key: `${serial + 1}-rest`, ...why } });
}

function beginIntakes(draft: QueueDraft): void {
  const { jobs, plan } = draft.state;
  const most = Math.max(INTAKES_AT_ONCE, plan?.parallel ?? 0);
  const fresh = inState(draft.state, "new").filter((it) => !isMidway(it));
  const room = most - fresh.filter(({ id }) => jobs[id]).length;
  if (!mayBegin(draft.state)) return;
  for (const entry of fresh.filter(({ id }) => !jobs[id]).slice(0, Math.max(0, room))) {
    beginJob(draft, entry, { do: "follow", resume: true }, "intake");
  }
}

/** It has had its turn, and stopped before it shipped. */
export const isMidway = ({ standing }: Entry): boolean =>
  standing?.released === true && standing.at === "waiting";

function resumeMidway(draft: QueueDraft): void {
  const { jobs, plan, landing } = draft.state;
  if (!mayBegin(draft.state)) return;
  const midway = inState(draft.state, "new").filter(isMidway);
  const due = midway.filter(({ id }) => !jobs[id]);
  const atWork = midway.length - due.length + placesTaken(draft.state, "running");
  // An order to merge is no permission to work, so under one they are only looked at.
  const room = landing ? due.length : Math.max(0, (plan?.parallel ?? 1) - atWork);
  for (const entry of due.slice(0, room))
    beginJob(draft, entry, { do: "follow", resume: !landing });
}

function beginChanges(draft: QueueDraft, leave: Leave | null): void {
  const { plan, landing } = draft.state;
  // Every intake comes first, since the order may depend on their scores.
  if (!mayBegin(draft.state) || landing || inState(draft.state, "new").length > 0) return;
  for (const { id } of inOrder(draft.state).filter(({ state }) => state === "ready")) {
    const { state } = draft;
    if (placesTaken(state, "running", "merging") >= (plan?.parallel ?? 1)) return;
    const waiting = entryOf(state, id) as Entry;
    if (unmet(state, waiting)) continue;
    if (!passesQuota(draft, waiting, leave)) return;
    change(draft, id, {
      state: "running",
      reason: null,
      chained: predecessor(state, waiting)?.id ?? null,
    });
    const entry = entryOf(draft.state, id) as Entry;
    for (const other of parentsOf(state, entry).filter(({ repo }) => repo !== entry.repo)) {
      draft.add(
        noted(
          "order_only",
          `${id} follows ${other.id}, which is in another repository, so it gets none of its code.`,
        ),
      );
    }
    beginJob(
      draft,
      entry,
      { do: "release", footing: startingPointOf(draft.state, entry) },
      "change",
    );
  }
}

/** One at a time in each repository, each only once all that it depends on is seen to be merged. */
function beginMerges(draft: QueueDraft): void {
  if (!mayMerge(draft.state)) return;
  const awaiting = reposAwaitingGuess(draft.state);
  for (const entry of inOrder(draft.state)) {
    const { state } = draft;
    const terms = !state.jobs[entry.id] && termsIfReady(state, entry);
    if (!terms || awaiting.includes(entry.repo)) continue;
    const isTaken = state.entries.some(
      (it) => it.repo === entry.repo && (it.state === "merging" || it.mayBeArmed),
    );
    if (isTaken || unmerged(state, entry)) continue;
    change(draft, entry.id, { state: "merging", reason: null, mayBeArmed: true });
    const without = lineage(state, [entry])
      .filter((it) => isDropped(it) && it.standing?.at !== "closed")
      .map(({ id }) => id);
    const how = { ...orderFor(state, entry, terms), ...(without.length > 0 && { without }) };
    beginJob(draft, entry, { do: "merge", ...how }, "merge");
  }
}
