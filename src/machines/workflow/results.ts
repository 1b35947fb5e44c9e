import { noted } from "../../kernel/common-events.ts";
import type { EffectInput } from "../../kernel/machine.ts";
import { own } from "../../kernel/record.ts";
import { childRun, question } from "../../kernel/waits.ts";
import { errand } from "../../steps/errand.ts";
import { createWorktree, resolveBase, type Snapshot } from "../../steps/workspace.ts";
import {
  callHook,
  type HookDecision,
  landBranch,
  mergeBranches,
  runScript,
  splitItems,
} from "./contracts.ts";
import { joined, spread } from "./fan.ts";
import { defaultAnswer, gateResult } from "./gates.ts";
import { DEADLINE } from "./owed.ts";
import { asReported, failed, NOTHING_SAID, succeeded } from "./result.ts";
import type { ChildOutput, Result, Work } from "./state.ts";
import type { Walker } from "./walker.ts";

/** Takes in what a piece of work came to. The cursor's agenda already holds what was to follow it. */
export function absorb(walker: Walker, work: Work, input: EffectInput): void {
  const { draft } = walker;
  const settle = (result: Result): void =>
    walker.next({ do: "settle", result, attempt: "attempt" in work ? work.attempt : 1 });
  const timedOut = input.key.endsWith(DEADLINE);
  switch (work.do) {
    case "base":
      return draft.add({ type: "base.resolved", base: resolveBase.result(input) });
    case "worktree":
      return checkpoint(walker, createWorktree.result(input));
    case "land":
      return draft.add({ type: "branch.landed", commit: landBranch.result(input) });
    case "hook":
      return afterHook(walker, work, callHook.result(input));
    case "errand":
      return settle(afterErrand(walker, errand.result(input)));
    case "script": {
      const { snapshot, reading, failure, timedOut: transient } = runScript.result(input);
      checkpoint(walker, snapshot);
      return settle(failure === null ? asReported(reading) : failed(failure, transient, reading));
    }
    case "gate": {
      const answer = timedOut ? defaultAnswer(walker.node) : question.result(input);
      if (timedOut && answer)
        draft.add(
          noted(
            "gate_defaulted",
            `Nobody answered ${walker.node.id} in time, so it took its default.`,
          ),
        );
      return settle(
        answer ? gateResult(walker.node, answer) : failed("nobody answered in time", true),
      );
    }
    case "child":
      return settle(
        timedOut
          ? failed("its sub-workflow ran out of time", false)
          : afterChild(walker, childRun.result(input)),
      );
    case "split": {
      const items = splitItems.result(input);
      return typeof items === "string"
        ? settle(failed(`${walker.node.fork?.forEach} ${items}`, false))
        : spread(walker, items);
    }
    case "merge": {
      const { snapshot, conflicts } = mergeBranches.result(input);
      checkpoint(walker, snapshot);
      return settle(joined(walker, conflicts));
    }
    case "open":
    case "close":
    case "sleep":
      return;
  }
}

function checkpoint({ cursor, draft }: Walker, snapshot: Snapshot | null): void {
  if (snapshot && snapshot.commit !== cursor.snapshot?.commit) {
    draft.add({ type: "checkpoint.taken", cursor: cursor.id, snapshot });
  }
}

function afterErrand({ cursor }: Walker, outcome: ReturnType<typeof errand.result>): Result {
  const reading = cursor.reading ?? NOTHING_SAID;
  if (outcome.succeeded) return asReported(reading);
  // The agent was already corrected over its output, and another attempt would add nothing.
  const { code, message } = outcome.reason;
  return failed(
    message.replace(/^The .*? step failed after 1 attempt: /, ""),
    code !== "output_invalid",
  );
}

function afterChild(
  walker: Walker,
  { run, status, reason, output }: ReturnType<typeof childRun.result>,
): Result {
  const { snapshot = null, updates = {}, last = null } = (output ?? {}) as Partial<ChildOutput>;
  checkpoint(walker, snapshot);
  const reading = { ...NOTHING_SAID, updates, excerpt: last?.reply ?? last?.output ?? "" };
  return status === "succeeded"
    ? succeeded(reading)
    : failed(
        `its sub-workflow ${run} ${status === "failed" ? "failed" : "was cancelled"}: ${reason?.message}`,
        false,
        reading,
      );
}

function afterHook(
  walker: Walker,
  { index, about }: Work & { do: "hook" },
  { decision, reason, edgeTo }: HookDecision,
): void {
  const { hooks, graph } = walker.state.params;
  const { name, blocking } = hooks[index] ?? {};
  if (decision === "proceed") return;
  const said = `The ${about.event} hook "${name}" said ${decision}${reason ? `: ${reason}` : "."}`;
  const isLate = /^(run_complete|run_failed|sandbox_cleanup)$/.test(about.event ?? "");
  if (blocking && decision === "block" && !isLate)
    return walker.fail({ code: "hook_blocked", message: said });
  walker.draft.add(noted("hook_decision", said));
  if (!blocking) return;
  if (decision === "skip" && about.event === "stage_start") {
    walker.instead({ do: "settle", result: { ...succeeded(), outcome: "skipped" }, attempt: 1 });
  } else if (decision === "override" && about.event === "edge_selected") {
    if (edgeTo && own(graph.nodes, edgeTo))
      walker.instead({ do: "enter", node: edgeTo, via: null });
    else
      walker.fail({ code: "hook_blocked", message: `${said} Its edge_to, ${edgeTo}, is no node.` });
  }
}
