import { noted } from "../../../kernel/common-events.ts";
import { invariant } from "../../../kernel/errors.ts";
import { remedy } from "../../../kernel/remedy.ts";
import { count, shortSha, some } from "../../../kernel/text.ts";
import type { Proof } from "../../../steps/proof.ts";
import {
  abandonRound,
  archive,
  beginStep,
  endFire,
  endStep,
  endWork,
  halt,
  raiseCard,
  writeLedger,
} from "./acts.ts";
import { EXECUTOR, SUPERVISOR } from "./definition.ts";
import type { Ledger } from "./edges.ts";
import type { LoopDraft } from "./events.ts";
import { gateLines } from "./markdown.ts";
import { rotate } from "./queue.ts";
import { closedOf, hasNode, isLastMilestone } from "./state.ts";

// A met milestone and a stall are both claims. A verdict confirms one, or sends the executor back.

export function raiseGate(draft: LoopDraft, proof: Proof, at: number): string {
  const { ledger, params } = draft.state;
  const name = params.definition.milestones[ledger.milestone];
  const lastGate = ledger.lastGate + 1;
  const gate = { boundary: `${name}@${shortSha(proof.tree)}#${lastGate}`, proof };
  writeLedger(draft, {
    gate,
    lastGate,
    red: null,
    status: isLastMilestone(draft.state) ? "exit-ready" : "active",
  });
  endFire(draft, at);
  if (!hasNode(draft.state, SUPERVISOR)) {
    const why = gateLines(gate).slice(1).join(" ");
    const options = ["Accept it", "Send it back"];
    raiseCard(draft, { question: `Do you accept ${gate.boundary}?`, why, options }, "gate");
  }
  return gate.boundary;
}

export function passGate(draft: LoopDraft, by: string): void {
  const { gate, milestone, passed } = draft.state.ledger;
  invariant(gate, "only a raised gate is passed");
  const key = `passed-${gate.boundary}-${draft.state.serial}`;
  beginStep(draft, key, "gate");
  endStep(draft, key, "gate", "succeeded", `${gate.boundary} passed, accepted by ${by}`);
  archive(draft, "rounds", `- Gate ${gate.boundary} passed, accepted by ${by}`);
  const reset = { gate: null, refusedTree: null, idle: 0 };
  if (!isLastMilestone(draft.state)) {
    writeLedger(draft, {
      ...reset,
      passed: [...passed, gate.boundary],
      milestone: milestone + 1,
      surface: [],
    });
    draft.add({ type: "milestone.began", commit: gate.proof.commit });
    return;
  }
  noteLeftOver(draft);
  writeLedger(draft, { ...reset, status: "closed", slice: null });
  draft.add({ type: "goal.proved", proof: gate.proof });
  draft.add({ type: "checkpoint.moved", commit: gate.proof.commit });
  rotate(draft);
  dropObservers(draft);
}

/** The rows decide when the goal is met, so what was planned or tried besides may be left undone. */
function noteLeftOver(draft: LoopDraft): void {
  const { slice, gaps } = draft.state.ledger;
  const left = [...(slice ? [slice] : []), ...gaps].map(({ item }) => item);
  if (left.length > 0) draft.add(noted("left_undone", `The goal is met without: ${some(left)}.`));
}

/** Withdraws whatever is claimed. With `refusal`, the same tree may not be claimed again. */
export function reopen(draft: LoopDraft, refusal?: Ledger["red"]): void {
  const { ledger, proof } = draft.state;
  if (ledger.status === "active" && !ledger.gate && refusal === undefined) return;
  if (proof) draft.add({ type: "goal.proved", proof: null });
  writeLedger(draft, {
    status: "active",
    gate: null,
    cards: ledger.cards.filter(({ grants }) => typeof grants !== "string"),
    ...(ledger.status === "stalled" && { idle: 0, revivals: ledger.revivals + 1 }),
    ...(refusal !== undefined && { red: refusal, refusedTree: closedOf(draft.state).tree }),
  });
}

export function claimStall(draft: LoopDraft, at: number): void {
  const { ledger, params } = draft.state;
  writeLedger(draft, { status: "stalled" });
  endFire(draft, at);
  const mayRevive =
    hasNode(draft.state, SUPERVISOR) && ledger.revivals < params.definition.limits.revivals;
  if (mayRevive)
    draft.add(
      noted(
        "stall_claimed",
        `Round ${ledger.round - 1} moved nothing again, so the supervisor is asked why.`,
      ),
    );
  else confirmStall(draft, ledger.red?.what ?? "");
}

export function confirmStall(draft: LoopDraft, diagnosis: string): void {
  const { run, ledger } = draft.state;
  const message = [
    `The loop has stalled: ${count(ledger.idle, "round")} in a row moved nothing.`,
    diagnosis,
    "Its work is kept. Steer it with a way on, and resume it.",
  ];
  halt(draft, {
    code: "stalled",
    message: message.filter(Boolean).join("\n"),
    remedies: [remedy("Give it a way on", "steer_run", { id: run })],
  });
}

export function crossRedLine(draft: LoopDraft, what: string): void {
  abandonRound(draft);
  if (draft.state.lanes[EXECUTOR]?.work.do === "gate") endWork(draft, EXECUTOR, "stopped");
  dropObservers(draft);
  const message = `A red line was crossed: ${what}.\nNothing runs until you resume it.`;
  halt(draft, {
    code: "red_line",
    message,
    remedies: [remedy("Tell it what to do instead", "steer_run", { id: draft.state.run })],
  });
}

function dropObservers(draft: LoopDraft): void {
  for (const node of Object.keys(draft.state.params.definition.nodes)) {
    if (node === EXECUTOR || !Object.hasOwn(draft.state.lanes, node)) continue;
    endWork(draft, node, "stopped");
    draft.add({ type: "node.moved", node, changes: { seat: null } });
  }
}
