import { type Refusal, refuse } from "../../../kernel/machine.ts";
import { own } from "../../../kernel/record.ts";
import { remedy } from "../../../kernel/remedy.ts";
import type { WatchTerms } from "../../../steps/watch.ts";
import type { Failed, Look, Placement, Polled } from "./contracts.ts";
import type { FleetDraft } from "./events.ts";
import { beginJob, changeFleet, changeWatch, dropJobs, enrol, log } from "./moves.ts";
import { hasJob, type Item, type Job, type Watch } from "./state.ts";

/** Older items are still never spawned twice, because a change's id follows from its item. */
const ITEMS_KEPT = 200;

const MAX_FAILURES = 3;

export type WatchCommand = { readonly name: string } & (
  | { readonly type: "add-watch"; readonly terms: WatchTerms & { enabled?: boolean } }
  | { readonly type: "change-watch"; readonly changes: Partial<WatchTerms & { enabled: boolean }> }
  | { readonly type: "remove-watch" }
);

const isFor = (name: string, job: Job): boolean => "watch" in job && job.watch === name;

const withItem = (ids: readonly string[], id: string): string[] =>
  [...ids.filter((it) => it !== id), id].slice(-ITEMS_KEPT);

export function decideWatch(draft: FleetDraft, command: WatchCommand): Refusal | null {
  const { name } = command;
  const watch = own(draft.state.watches, name);
  if (command.type === "add-watch") {
    if (!/^[a-z\d][\w.-]{0,63}$/i.test(name))
      return refuse("bad_watch", "A watch is named by at most 64 letters, digits, - _ or dots.");
    if (watch)
      return refuse(
        "watch_exists",
        `There is a watch ${name}.`,
        remedy("Change it", "update_watch", { name }),
      );
    const fresh = { known: [], completed: [], active: [], waiting: 0 };
    const unchecked = { enabled: true, checkedAt: null, error: null, failures: 0 };
    draft.add({ type: "watch.added", watch: { name, ...fresh, ...unchecked, ...command.terms } });
    return null;
  }
  if (!watch) return noWatch(name);
  // A poll under way answers the old terms. A spawn may have stored its change, so it is finished.
  const isRemoval = command.type === "remove-watch";
  dropJobs(draft, (job) => isFor(name, job) && (isRemoval || job.do === "poll"));
  if (isRemoval) draft.add({ type: "watch.removed", name });
  else {
    const { repo, formerRepos = [] } = watch;
    const isMoved = repo !== null && (command.changes.repo ?? repo) !== repo;
    const former = isMoved && { formerRepos: withItem(formerRepos, repo) };
    changeWatch(draft, watch, { ...command.changes, ...former, failures: 0 });
  }
  return null;
}

export function noWatch(name: string): Refusal {
  return refuse(
    "unknown_watch",
    `There is no watch ${name}.`,
    remedy("List the watches", "list_watches", {}),
  );
}

export function pollWatches(draft: FleetDraft): void {
  for (const { name, enabled } of Object.values(draft.state.watches))
    if (enabled && !hasJob(draft.state, (job) => isFor(name, job)))
      beginJob(draft, { do: "poll", watch: name });
}

export function polled(draft: FleetDraft, watch: Watch, result: Polled | Failed, at: number): void {
  if ("error" in result) {
    failed(draft, watch, result.error, { checkedAt: at });
    return;
  }
  const { waiting } = result;
  // Two watches that poll side by side can find the same item.
  const taken = [
    ...Object.values(draft.state.watches).flatMap(({ active }) => active),
    ...Object.values(draft.state.jobs).flatMap((job) => (job.do === "spawn" ? job.items : [])),
  ].map(({ change }) => change);
  const listed = [...watch.known, ...watch.completed];
  const items = result.items.filter(
    ({ id, change }) => !listed.includes(id) && !taken.includes(change),
  );
  // A spawn that fails each time must add up to three failures, though each poll succeeds.
  const failures = items.length > 0 ? watch.failures : 0;
  changeWatch(draft, watch, { checkedAt: at, error: null, failures, waiting });
  if (items.length > 0) beginJob(draft, { do: "spawn", watch: watch.name, items });
}

export function spawned(
  draft: FleetDraft,
  watch: Watch,
  { items: [item, ...rest], at }: { items: readonly Item[]; at: number },
  result: Placement | Failed,
): void {
  if (!item) return;
  const { name, repo } = watch;
  if ("error" in result) failed(draft, watch, `${item.id} was not started: ${result.error}`, {});
  else {
    const { change, enrolment, because } = result;
    const active = [...watch.active, { item: item.id, change, resting: false }];
    changeWatch(draft, watch, { known: withItem(watch.known, item.id), active, failures: 0 });
    log(draft, "spawned", change, `spawned by ${name} for ${item.id}. ${because}`);
    if (enrolment) {
      enrol(draft, enrolment, at);
      changeFleet(draft, { session: enrolment.session });
    } else if (draft.state.socket) {
      const notice = { about: change, title: "no window", summary: because, repo };
      beginJob(draft, { do: "notify", notice });
    }
  }
  if (rest.length > 0 && own(draft.state.watches, name)?.enabled)
    beginJob(draft, { do: "spawn", watch: name, items: rest });
}

function failed(draft: FleetDraft, watch: Watch, error: string, also: Partial<Watch>): void {
  const { name, repo } = watch;
  const failures = watch.failures + 1;
  const enabled = watch.enabled && failures < MAX_FAILURES;
  changeWatch(draft, watch, { ...also, error, failures, enabled });
  if (error !== watch.error) log(draft, "watch_failed", name, error);
  if (enabled === watch.enabled) return;
  const summary = `paused after ${failures} failures in a row. Fix the cause, then resume it. ${error}`;
  const remedies = [remedy("Resume the watch", "update_watch", { name, enabled: true })];
  log(draft, "watch_paused", name, summary, ...remedies);
  beginJob(draft, {
    do: "notify",
    notice: { about: name, title: "watch paused", summary, repo, remedies },
  });
}

/** A change that failed or was cancelled frees its place, and its item stays known. */
export function settleWatches(draft: FleetDraft, changes: Look["changes"]): void {
  for (const watch of Object.values(draft.state.watches)) {
    const done = watch.active.filter(({ change }) => changes[change] === "complete");
    const ids = done.map(({ item }) => item);
    changeWatch(draft, watch, {
      active: watch.active
        .filter((it) => !done.includes(it) && changes[it.change] !== "ended")
        .map((it) => ({ ...it, resting: changes[it.change] === "resting" })),
      known: watch.known.filter((id) => !ids.includes(id)),
      completed: ids.reduce<readonly string[]>(withItem, watch.completed),
    });
  }
}
