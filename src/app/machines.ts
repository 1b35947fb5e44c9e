import { changeMachine } from "../features/change/machine/machine.ts";
import { type ChangeState, siteOf } from "../features/change/machine/state.ts";
import { fleetMachine } from "../features/fleet/machine/machine.ts";
import { generateMachine } from "../features/generate/machine/machine.ts";
import type { GenerateState } from "../features/generate/machine/state.ts";
import { loopMachine } from "../features/loop/machine/machine.ts";
import type { LoopState } from "../features/loop/machine/state.ts";
import { type ProofState, proofMachine } from "../features/proof/machine/machine.ts";
import { queueMachine } from "../features/queue/machine/machine.ts";
import { workflowMachine } from "../features/workflow/machine/machine.ts";
import { cursorOf, MAIN, type WorkflowState } from "../features/workflow/machine/state.ts";
import type { RunRecord } from "../kernel/engine.ts";
import { InputError } from "../kernel/errors.ts";
import type { Machine } from "../kernel/machine.ts";
import type { WithSteps } from "../kernel/mount.ts";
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
