import { noted } from "../../../kernel/common-events.ts";
import { count, shortSha, some } from "../../../kernel/text.ts";
import type { Node } from "../dot/graph.ts";
import type { closeBranch, mergeBranches } from "./contracts.ts";
import { NOTHING_SAID, whereKept } from "./result.ts";
import {
  type Candidate,
  type Cursor,
  cursorOf,
  nodeOf,
  type Result,
  type WorkflowState,
} from "./state.ts";
import { plain, type Values, valueText } from "./values.ts";
import type { Walker } from "./walker.ts";

/** What all the branches' edits together may take of a join's prompt. */
const DIFF_CHARS = 60_000;

type Conflicts = ReturnType<typeof mergeBranches.result>["conflicts"];

/** A fork's finished branches, in the order of their edges. */
function finished({ fan }: Cursor): Candidate[] {
  const names = (fan?.branches ?? []).map(({ node, item }) => item?.label ?? node);
  return (fan?.results ?? [])
    .toSorted((a, b) => a.index - b.index)
    .map((result) => {
      const name = names[result.index] ?? "";
      const isShared = names.indexOf(name) !== names.lastIndexOf(name);
      return { ...result, name: isShared ? `${name} #${result.index + 1}` : name };
    });
}

/** The branches whose work is kept: the winner, or else all that did not fail. */
export function toMerge(
  state: WorkflowState,
  cursor: Cursor,
  verdict?: Result,
): readonly Candidate[] {
  if (verdict) {
    const candidates = cursor.last?.candidates ?? [];
    const winner = candidates.find(({ name }) => name === verdict.winner);
    return winner ? [winner] : candidates;
  }
  const first =
    nodeOf(state, cursor.node).fork?.firstSuccess &&
    cursor.fan?.results.find(({ outcome }) => outcome === "succeeded");
  return finished(cursor).filter(({ index, outcome }) =>
    first ? index === first.index : outcome !== "failed",
  );
}

/** A join that asks a model may name a winner, unless a schema of its own shapes its reply. */
function isJudged(state: WorkflowState, { fork }: Node): boolean {
  const { kind, ask, schema } = nodeOf(state, fork?.join ?? null);
  return kind === "join" && ask !== undefined && (schema ?? "routing") === "routing";
}

/** Whether a fork's merge must wait for its join to choose. */
export function awaitsVerdict(state: WorkflowState, cursor: Cursor): boolean {
  const node = nodeOf(state, cursor.node);
  // A fork inside a branch may share that branch's join, which this cursor never enters.
  const isOwn = cursor.branch?.join !== node.fork?.join;
  const canChoose = state.params.site !== null && isOwn && isJudged(state, node);
  return canChoose && toMerge(state, cursor).length > 1;
}

export function diffWanted(
  state: WorkflowState,
  { branch }: Cursor,
): ReturnType<typeof closeBranch.spec>["diff"] {
  if (!branch) return null;
  const { node, snapshot, fan } = cursorOf(state, branch.parent);
  if (!snapshot || !fan || !isJudged(state, nodeOf(state, node))) return null;
  return { since: snapshot.commit, chars: Math.ceil(DIFF_CHARS / fan.branches.length) };
}

/** Where branches conflict the earlier one wins, and the run says so. Gives that in a few words. */
function noteConflicts(
  { draft, id }: Walker,
  fork: string,
  branches: readonly Candidate[],
  conflicts: Conflicts,
): string | null {
  for (const { commit, paths } of conflicts) {
    const loser = branches.find((it) => it.commit === commit);
    const message = `The branch ${loser?.name} conflicts with an earlier one in ${some(paths)}, so its edits were left out. They are in commit ${shortSha(commit)}.`;
    draft.add(noted("branch_conflict", message));
    if (loser) draft.add({ type: "branch.discarded", cursor: id, fork, index: loser.index });
  }
  return conflicts.length > 0 ? `${count(conflicts.length, "conflict")} left out` : null;
}

/** The context that the kept branches leave, and which of them comes first. */
function updatesOf(kept: readonly Candidate[]): Values {
  return Object.assign(
    {},
    ...kept.map(({ updates }) => updates),
    plain({
      "parallel.fan_in.best_id": kept[0]?.name,
      "parallel.fan_in.best_outcome": kept[0]?.outcome,
    }),
  );
}

/** The fork's own result. */
export function joined(walker: Walker, conflicts: Conflicts): Result {
  const { state, cursor, node } = walker;
  const branches = cursor.fan?.branches ?? [];
  const results = finished(cursor);
  const kept = toMerge(state, cursor);
  const lost = results.filter(({ index }) => !kept.some((it) => it.index === index));
  const whole =
    conflicts.length === 0 && kept.every(({ outcome }) => outcome !== "partially_succeeded");
  const complete = whole && (lost.length === 0 || node.fork?.firstSuccess);
  const outcome =
    kept.length === 0 && results.length > 0
      ? "failed"
      : complete
        ? "succeeded"
        : "partially_succeeded";
  const why = [
    lost.length > 0 && outcome !== "succeeded" && `${some(lost.map(({ name }) => name))} failed`,
    noteConflicts(walker, node.id, results, conflicts),
  ].filter(Boolean);
  const table = results.map((it) => ({
    id: branches[it.index]?.node,
    index: it.index,
    item_label: branches[it.index]?.item?.label,
    status: it.outcome,
    context_updates: Object.fromEntries(
      Object.entries(it.updates).map(([key, value]) => [
        key,
        "json" in value ? value.json : valueText(value),
      ]),
    ),
  }));
  const waits = awaitsVerdict(state, cursor);
  return {
    ...NOTHING_SAID,
    outcome,
    transient: false,
    why: why.join("; ") || null,
    jump: node.fork?.join ?? undefined,
    excerpt: results.map((it) => `[${it.name}: ${it.outcome}]\n${it.account}`).join("\n"),
    updates: {
      ...(waits ? {} : updatesOf(kept)),
      ...plain({ "parallel.results": table, "parallel.branch_count": branches.length }),
    },
    ...(waits && { candidates: kept }),
  };
}

/** The result of a join that could choose, once the branches that it kept are merged. */
export function judged(walker: Walker, verdict: Result, conflicts: Conflicts): Result {
  const { state, cursor, node, draft } = walker;
  const kept = toMerge(state, cursor, verdict);
  const losers = (cursor.last?.candidates ?? []).filter((it) => !kept.includes(it) && it.diff);
  if (losers.length > 0) {
    const message = `${node.id} chose ${verdict.winner}. Of the rest, ${whereKept(losers)}.`;
    draft.add(noted("branch_chosen", message));
  }
  const why = noteConflicts(walker, cursor.last?.node ?? "", kept, conflicts);
  return {
    ...verdict,
    updates: { ...updatesOf(kept), ...verdict.updates },
    ...(why && verdict.outcome === "succeeded" && { outcome: "partially_succeeded", why }),
  };
}
