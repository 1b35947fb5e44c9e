import { type Ancestor, INHERITED, type StartingPoint } from "../../../steps/starting-point.ts";
import { type Entry, entryOf, type QueueState } from "./state.ts";

/** What an entry was told to follow, what it was chained to, and what it was moved onto. */
export function parentsOf(state: QueueState, { after, chained, movedOnto = [] }: Entry): Entry[] {
  return [...new Set([...after, ...(chained ? [chained] : []), ...movedOnto])].flatMap(
    (id) => entryOf(state, id) ?? [],
  );
}

/** The entries with all that they depend on, each once and after its own parents. */
export function lineage(
  state: QueueState,
  entries: readonly Entry[],
  follows: (parent: Entry) => boolean = () => true,
): Entry[] {
  const seen = new Set<string>();
  const ordered: Entry[] = [];
  const visit = (entry: Entry): void => {
    if (seen.has(entry.id)) return;
    seen.add(entry.id);
    parentsOf(state, entry).filter(follows).forEach(visit);
    ordered.push(entry);
  };
  entries.forEach(visit);
  return ordered;
}

/**
 * The order in which entries get their turn. `confidence` takes the surest first, and brings forward
 * what it depends on. `hybrid` keeps to the dependencies, and takes the surest of those that are free.
 */
export function inOrder(state: QueueState): Entry[] {
  const { entries, plan } = state;
  if (!plan || plan.order === "given") return lineage(state, entries);
  const score = ({ standing }: Entry): number => standing?.confidence ?? 0;
  const surest = [...entries].sort((a, b) => score(b) - score(a));
  if (plan.order === "confidence") return lineage(state, surest);
  const placed = new Set<Entry>();
  const isFree = (entry: Entry): boolean =>
    !placed.has(entry) && parentsOf(state, entry).every((it) => placed.has(it));
  for (let next = surest.find(isFree); next; next = surest.find(isFree)) placed.add(next);
  return [...placed];
}

export const hasShipped = ({ state }: Entry): boolean =>
  ["done", "merging", "halted", "merged"].includes(state);

/** The first dependency that keeps an entry from beginning. Under merge-auto it must have merged. */
export function unmet(state: QueueState, entry: Entry): Entry | undefined {
  const isMet = (it: Entry): boolean =>
    hasShipped(it) &&
    (state.plan?.mode !== "merge-auto" || it.state === "merged" || !it.standing?.work);
  // What it is chained to is chosen afresh when it begins.
  const parents = parentsOf(state, { ...entry, chained: null });
  return parents.find((parent) => !isMet(parent)) ?? unfit(state, parents, entry.repo);
}

/** Of these and all that they are built on in `repo`, the first whose code cannot be built on now. */
function unfit(state: QueueState, entries: readonly Entry[], repo: string): Entry | undefined {
  const isHere = (it: Entry): boolean => it.repo === repo;
  return lineage(state, entries.filter(isHere), isHere).find(
    (it) => it.conflict || !(hasShipped(it) || isDropped(it)),
  );
}

/** A person has rejected or skipped it, as against a stop having put it off. */
export const isDropped = ({ state, standing, reason }: Entry): boolean =>
  standing?.at === "closed" || (state === "skipped" && reason?.code === "skipped");

/**
 * The first dependency that keeps an entry from merging, even once those `ahead` have. Nobody asked
 * for a chain, so it closes over what was dropped.
 */
export function unmerged(
  state: QueueState,
  entry: Entry,
  ahead: readonly Entry[] = [],
): Entry | undefined {
  const past = (it: Entry): Entry[] => (isDropped(it) ? parentsOf(state, it).flatMap(past) : [it]);
  const awaited = parentsOf(state, entry).flatMap((it) =>
    entry.after.includes(it.id) ? [it] : past(it),
  );
  return awaited.find(
    (it) =>
      it.state !== "merged" && !(it.state === "done" && !it.standing?.work) && !ahead.includes(it),
  );
}

/** The dropped entry that it was told to follow, directly or through others, and so can never merge after. */
export function strandedBy(state: QueueState, entry: Entry): Entry | undefined {
  const awaited = unmerged(state, entry);
  return awaited && (isDropped(awaited) ? awaited : strandedBy(state, awaited));
}

/** The nearest earlier entry of its repository that has shipped, is not held, and can be built on. */
export function predecessor(state: QueueState, entry: Entry): Entry | undefined {
  const { plan } = state;
  if (plan?.mode === "merge-auto" || plan?.parallel !== null) return undefined;
  const ordered = inOrder(state);
  return ordered
    .slice(
      0,
      ordered.findIndex(({ id }) => id === entry.id),
    )
    .findLast(
      (it) =>
        it.repo === entry.repo &&
        ["done", "merged"].includes(it.state) &&
        it.standing?.work?.holds.length === 0 &&
        !unfit(state, [it], entry.repo),
    );
}

/** Another repository's change only orders the work. It brings no code. */
export function startingPointOf(state: QueueState, entry: Entry): StartingPoint {
  const brings = (it: Entry): boolean => it.repo === entry.repo;
  const all = lineage(state, [entry], brings);
  // A merge or a resolution leaves dropped ancestors behind, unless a change was told to follow one.
  const isUnmoved = (it: Entry): boolean => brings(it) && it.state !== "merged" && !it.movedOnto;
  const stoodOn = isUnmoved(entry) ? lineage(state, [entry], isUnmoved) : [];
  const isFollowed = ({ id }: Entry): boolean =>
    all.some((it) => it.state !== "merged" && it.after.includes(id));
  const ancestors = all
    .slice(0, -1)
    .filter((it) => !isDropped(it) || stoodOn.includes(it) || isFollowed(it));
  const stacks = state.plan?.mode === "stacked-prs";
  const stackedOn = ancestors.findLast(
    (it) => stacks && it.state !== "merged" && it.standing?.work,
  );
  const work = stackedOn?.standing?.work;
  return {
    ancestors: ancestors.flatMap(asAncestor),
    stack:
      stackedOn && work
        ? {
            branch: work.branch,
            commit: work.commit,
            holds: lineage(state, [stackedOn], brings).map(({ id }) => id),
            ...(entry.movedOnto && { ifCurrent: true }),
          }
        : null,
  };
}

export function asAncestor({
  id,
  title,
  standing,
}: Pick<Entry, "id" | "title" | "standing">): Ancestor[] {
  if (!standing?.work || standing.work.isReworked) return [];
  const { from, commit, digest, merged, holds, allowed = [] } = standing.work;
  // What it has inherited comes with its own ancestors.
  return [
    {
      run: id,
      title,
      from,
      commit,
      ...(digest && { digest }),
      merged,
      allowed,
      holds: holds.filter(({ code }) => code !== INHERITED),
    },
  ];
}
