import type { RunRecord } from "../kernel/engine.ts";
import { InputError } from "../kernel/errors.ts";
import type { Machine } from "../kernel/machine.ts";
import type { WithSteps } from "../kernel/mount.ts";
import { changeMachine } from "../machines/change/machine.ts";
import { type ChangeState, siteOf } from "../machines/change/state.ts";
import { fleetMachine } from "../machines/fleet/machine.ts";
import { generateMachine } from "../machines/generate/machine.ts";
import type { GenerateState } from "../machines/generate/state.ts";
import { loopMachine } from "../machines/loop/machine.ts";
import type { LoopState } from "../machines/loop/state.ts";
import { type ProofState, proofMachine } from "../machines/proof/machine.ts";
import { queueMachine } from "../machines/queue/machine.ts";
import { workflowMachine } from "../machines/workflow/machine.ts";
import { cursorOf, MAIN, type WorkflowState } from "../machines/workflow/state.ts";
import type { Site, Snapshot } from "../steps/workspace.ts";

export const MACHINES: readonly Machine[] = [
  changeMachine,
  workflowMachine,
  proofMachine,
  generateMachine,
  queueMachine,
  loopMachine,
  fleetMachine,
];

export function requireChange({ id, kind }: RunRecord): void {
  if (kind === changeMachine.kind) return;
  throw new InputError("not_a_change", `Run ${id} is a ${kind}, and that command is for changes.`);
}

export function changeState(record: RunRecord): ChangeState {
  requireChange(record);
  return (record.run.state as WithSteps<ChangeState>).own;
}

export function workflowState(record: RunRecord): WorkflowState {
  return (record.run.state as WithSteps<WorkflowState>).own;
}

/** Null for any other kind of run. */
export function generateState({ kind, run }: RunRecord): GenerateState | null {
  return kind === generateMachine.kind ? (run.state as WithSteps<GenerateState>).own : null;
}

/** Null for any other kind of run. */
export function loopState({ kind, run }: RunRecord): LoopState | null {
  return kind === loopMachine.kind ? (run.state as WithSteps<LoopState>).own : null;
}

/** Null for a run with no worktree of its own, such as a dry run or a sub-workflow. */
export function workOf(record: RunRecord): { site: Site; snapshot: Snapshot | null } | null {
  if (record.kind === changeMachine.kind) {
    const state = changeState(record);
    return { site: siteOf(state), snapshot: state.snapshot };
  }
  if (record.kind === proofMachine.kind) {
    return { site: (record.run.state as ProofState).params.site, snapshot: null };
  }
  if (record.kind === queueMachine.kind) return null;
  const loop = loopState(record);
  if (loop) return { site: loop.params.site, snapshot: loop.snapshot };
  const job = generateState(record);
  if (job) return job.snapshot && { site: job.params.site, snapshot: job.snapshot };
  const state = workflowState(record);
  const { site, from } = state.params;
  return site && !from?.parent ? { site, snapshot: cursorOf(state, MAIN).snapshot } : null;
}
