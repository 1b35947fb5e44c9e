import { invariant } from "../../../kernel/errors.ts";
import type { EffectInput } from "../../../kernel/machine.ts";
import { remedy } from "../../../kernel/remedy.ts";
import { count, shortSha } from "../../../kernel/text.ts";
import { question } from "../../../kernel/waits.ts";
import type { Permissions } from "../../../steps/agent.ts";
import { agentTask } from "../../../steps/agent-task.ts";
import { describeProof, type Proof, prove } from "../../../steps/proof.ts";
import { createWorktree, resolveBase } from "../../../steps/workspace.ts";
import { endWork, halt, writeLedger } from "./acts.ts";
import { raiseGate, reopen } from "./claims.ts";
import { afterCommit, afterReproof } from "./commit.ts";
import { rollBack, seatNode, sweep, writeFiles } from "./contracts.ts";
import { EXECUTOR } from "./definition.ts";
import type { LoopDraft } from "./events.ts";
import { isMet } from "./next.ts";
import { PAUSE } from "./owed.ts";
import { afterAnswer, release } from "./owner.ts";
import { afterProbe, scoreOf } from "./round.ts";
import { redResult } from "./round-end.ts";
import { closedOf, type Underway, workspaceOf } from "./state.ts";
import { afterTurn } from "./turns.ts";

export function decideResult(draft: LoopDraft, input: EffectInput): void {
  const { ledger, lanes, halt: halted } = draft.state;
  const { key } = input;
  const card = ledger.cards.find(({ id }) => id === key);
  const working = Object.entries(lanes).find(([, underway]) => underway.key === key);
  if (working) absorb(draft, ...working, input);
  else if (card) afterAnswer(draft, card, question.result(input));
  else if (key === halted?.key) release(draft);
  else if (key.startsWith(PAUSE))
    draft.add({
      type: "node.moved",
      node: key.slice(PAUSE.length, key.indexOf(".")),
      changes: { dueAt: 0 },
    });
}

function absorb(draft: LoopDraft, lane: string, underway: Underway, input: EffectInput): void {
  const { work } = underway;
  const { at } = input;
  switch (work.do) {
    case "turn":
      afterTurn(draft, lane, underway, { outcome: agentTask.result(input), at });
      break;
    case "probe":
      endWork(draft, lane);
      afterProbe(draft, prove.result(input), at);
      break;
    case "files":
      draft.add({ type: "files.written", written: writeFiles.result(input) });
      break;
    case "sandbox":
      draft.add({
        type: "sandbox.settled",
        permissions: question.result(input).option as Permissions,
      });
      break;
    case "base":
      draft.add({ type: "base.resolved", base: resolveBase.result(input) });
      break;
    case "worktree": {
      draft.add({ type: "worktree.created", snapshot: createWorktree.result(input) });
      const { branch, base } = workspaceOf(draft.state);
      endWork(draft, lane, "succeeded", `${branch}, from ${base.name} at ${shortSha(base.commit)}`);
      break;
    }
    case "rollback":
      draft.add({ type: "worktree.restored", snapshot: rollBack.result(input) });
      break;
    case "measure":
      afterMeasure(draft, work.row, prove.result(input));
      break;
    case "sweep":
      afterSweep(draft, sweep.result(input));
      break;
    case "gate":
      afterGateProof(draft, prove.result(input), at);
      break;
    case "commit":
      afterCommit(draft, input);
      break;
    case "reprove":
      afterReproof(draft, prove.result(input));
      break;
    case "seat":
      draft.add({ type: "node.moved", node: lane, changes: { shown: seatNode.result(input) } });
      break;
    case "wait":
      break;
  }
  if (draft.state.lanes[lane]?.key === underway.key) endWork(draft, lane);
}

function afterMeasure(draft: LoopDraft, row: string, proof: Proof): void {
  const score = scoreOf(proof);
  const { failure } = proof;
  endWork(draft, EXECUTOR, score.closed ? "succeeded" : "open", `${row}: ${describeProof(proof)}`);
  writeLedger(draft, {
    rows: { ...draft.state.ledger.rows, [row]: score },
    ...(failure && {
      red: redResult(`${row} is open: ${describeProof(proof)}`, failure.lastLines),
    }),
  });
  if (!failure?.couldNotStart || draft.state.ledger.round > 1) return;
  const message = `The command of ${row} cannot be run, so no agent was called: ${describeProof(proof)}.\n${failure.lastLines}\nIf the loop is to create it, resume. If it is misspelt, correct it.`;
  const remedies = [remedy("Correct the command", "replace_verify", { id: draft.state.run, row })];
  halt(draft, { code: "check_cannot_start", message, remedies });
}

function afterSweep(draft: LoopDraft, found: ReturnType<typeof sweep.result>): void {
  if ("failure" in found) {
    endWork(draft, EXECUTOR, "failed", found.failure);
    halt(draft, { code: "sweep_failed", message: `${found.failure}\nResuming runs it again.` });
    return;
  }
  const { ledger, params } = draft.state;
  const { tree } = closedOf(draft.state);
  const before = ledger.sweep?.tree === tree ? ledger.sweep.dry : 0;
  const { finds, sample, complains } = found;
  const dry = finds < params.definition.limits.sweepFloor && !complains ? before + 1 : 0;
  endWork(draft, EXECUTOR, dry > 0 ? "succeeded" : "open", count(finds, "find"));
  writeLedger(draft, { sweep: { finds, sample, tree, dry } });
}

function afterGateProof(draft: LoopDraft, proof: Proof, at: number): void {
  invariant(proof.verdict !== "unchecked", "a gate has a row to run");
  const summary = describeProof(proof);
  if (proof.failure) {
    endWork(draft, EXECUTOR, "failed", summary);
    reopen(draft, redResult(`The gate's proof failed: ${summary}`, proof.failure.lastLines));
    return;
  }
  // A directive, or a word from the owner, may have come while the proof ran.
  const boundary = isMet(draft.state) ? raiseGate(draft, proof, at) : null;
  const outcome = proof.verdict === "held" ? "held" : "succeeded";
  endWork(
    draft,
    EXECUTOR,
    outcome,
    boundary ? `${boundary} awaits its audit: ${summary}` : summary,
  );
}
