import { digests } from "../../context/memory.ts";
import type { BlobHash } from "../../context/prompt.ts";
import { invariant } from "../../kernel/errors.ts";
import type { Item } from "./contracts.ts";
import { hooksFor } from "./hooks.ts";
import { awaitsVerdict, joined } from "./join.ts";
import { viaOf } from "./onward.ts";
import { cursorOf } from "./state.ts";
import type { Walker } from "./walker.ts";

/** What all the branches together may say to the steps after the join. */
const ACCOUNT_CHARS = 7000;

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
      isDry || awaitsVerdict(walker.state, walker.cursor)
        ? { do: "settle", result: joined(walker, []), attempt: 1 }
        : { do: "merge" },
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
export function rejoin(
  { cursor, draft, agenda, state }: Walker,
  { failure, diff }: { failure?: string; diff?: BlobHash | null },
): void {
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
    head: snapshot?.head,
    diff,
    account,
    updates: changed,
  };
  draft.add({ type: "branch.closed", cursor: id, result });
  agenda.set(branch.parent, [{ do: "fan" }]);
}
