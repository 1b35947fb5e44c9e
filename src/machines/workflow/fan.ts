import { digests } from "../../context/memory.ts";
import { noted } from "../../kernel/common-events.ts";
import { invariant } from "../../kernel/errors.ts";
import { count, shortSha, some } from "../../kernel/text.ts";
import type { Item, mergeBranches } from "./contracts.ts";
import { hooksFor } from "./hooks.ts";
import { viaOf } from "./onward.ts";
import { NOTHING_SAID } from "./result.ts";
import {
  type BranchResult,
  type Cursor,
  cursorOf,
  nodeOf,
  type Result,
  type WorkflowState,
} from "./state.ts";
import { plain, valueText } from "./values.ts";
import type { Walker } from "./walker.ts";

/** What all the branches together may say to the steps after the join. */
const ACCOUNT_CHARS = 7000;

type Conflicts = ReturnType<typeof mergeBranches.result>["conflicts"];

/** Lays out a fork's branches: one for each edge, or for each item of its list. */
export function spread(walker: Walker, items: readonly Item[] | null): void {
  const { node, state, draft, id } = walker;
  const branches = node.edges.flatMap((edge) =>
    (items ?? [null]).map((item) => ({ node: edge.to, via: viaOf(edge), item })),
  );
  draft.add({ type: "fan.spread", cursor: id, branches });
  walker.next(...hooksFor(state, ["parallel_start"], { node }), { do: "fan" });
}

/** Opens as many branches as may run, and once none is left goes on to the merge. */
export function tend(walker: Walker): void {
  const { node, draft, id, isDry } = walker;
  const { fork } = node;
  const { fan } = walker.cursor;
  invariant(fork && fan, "only a fork that has spread is tended");
  const won = fork.firstSuccess && fan.results.some(({ outcome }) => outcome === "succeeded");
  if (won || fan.results.length === fan.branches.length) {
    for (const { id: loser, branch } of Object.values(walker.state.cursors)) {
      if (branch?.parent !== id) continue;
      walker.halt(loser);
      draft.add({ type: "branch.closed", cursor: loser, result: null });
    }
    return walker.next(
      isDry ? { do: "settle", result: joined(walker, []), attempt: 1 } : { do: "merge" },
    );
  }
  const room = fork.maxParallel - (fan.opened - fan.results.length);
  for (const { node: head, via } of fan.branches.slice(fan.opened, fan.opened + room)) {
    const branch = `branch-${walker.state.serial + 1}`;
    draft.add({ type: "branch.opened", cursor: id, branch });
    walker.agenda.set(branch, [
      ...(isDry ? [] : [{ do: "open" } as const]),
      { do: "enter", node: head, via },
    ]);
  }
}

/** Hands a finished branch's work to its fork. */
export function rejoin({ cursor, draft, agenda, state }: Walker, failure?: string): void {
  const { id, branch, last, snapshot, memory, changed } = cursor;
  invariant(branch, "only a branch rejoins");
  const share = Math.max(
    100,
    ACCOUNT_CHARS / (cursorOf(state, branch.parent).fan?.branches.length ?? 1),
  );
  const steps = digests(memory).filter(({ serial }) => serial > branch.since);
  const account = steps
    .map(({ name, summary, reply, output, results }) => {
      const said = [summary, reply ?? results ?? output].filter(Boolean).join(": ").trim();
      return `${name}: ${said.slice(-Math.max(50, share / steps.length))}`;
    })
    .join("\n");
  const outcome = failure ? "failed" : (last?.outcome ?? "succeeded");
  const result = {
    index: branch.index,
    outcome,
    commit: snapshot?.commit ?? null,
    account,
    updates: changed,
  };
  draft.add({ type: "branch.closed", cursor: id, result });
  agenda.set(branch.parent, [{ do: "fan" }]);
}

/** The branches whose work is kept, in the order of their edges: the winner, or all that did not fail. */
export function toMerge(state: WorkflowState, { fan, node }: Cursor): BranchResult[] {
  const results = fan?.results ?? [];
  const winner =
    nodeOf(state, node).fork?.firstSuccess &&
    results.find(({ outcome }) => outcome === "succeeded");
  return winner
    ? [winner]
    : results.filter(({ outcome }) => outcome !== "failed").sort((a, b) => a.index - b.index);
}

/** The fork's own result. Where branches conflict the earlier one wins, and the run says so. */
export function joined({ state, cursor, node, draft }: Walker, conflicts: Conflicts): Result {
  const { branches = [], results: unordered = [] } = cursor.fan ?? {};
  const results = unordered.toSorted((a, b) => a.index - b.index);
  const head = ({ index }: BranchResult): string => branches[index]?.node ?? "";
  const name = (it: BranchResult): string => branches[it.index]?.item?.label ?? head(it);
  for (const { commit, paths } of conflicts) {
    const loser = results.find((it) => it.commit === commit);
    const message = `The branch ${loser && name(loser)} conflicts with an earlier one in ${some(paths)}, so its edits were left out. They are in commit ${shortSha(commit)}.`;
    draft.add(noted("branch_conflict", message));
  }

  const kept = toMerge(state, cursor);
  const [winner] = kept;
  const lost = results.filter((it) => !kept.includes(it));
  const whole =
    conflicts.length === 0 && kept.every(({ outcome }) => outcome !== "partially_succeeded");
  const complete = whole && (lost.length === 0 || node.fork?.firstSuccess);
  const outcome =
    !winner && results.length > 0 ? "failed" : complete ? "succeeded" : "partially_succeeded";
  const why = [
    lost.length > 0 && !complete && `${some(lost.map(name))} failed`,
    conflicts.length > 0 && `${count(conflicts.length, "conflict")} left out`,
  ].filter(Boolean);
  const table = results.map((it) => ({
    id: head(it),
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
  return {
    ...NOTHING_SAID,
    outcome,
    transient: false,
    why: why.join("; ") || null,
    jump: node.fork?.join ?? undefined,
    excerpt: results.map((it) => `[${name(it)}: ${it.outcome}]\n${it.account}`).join("\n"),
    updates: Object.assign(
      {},
      ...kept.map(({ updates }) => updates),
      plain({
        "parallel.results": table,
        "parallel.branch_count": branches.length,
        "parallel.fan_in.best_id": winner && head(winner),
        "parallel.fan_in.best_outcome": winner?.outcome,
      }),
    ),
  };
}
