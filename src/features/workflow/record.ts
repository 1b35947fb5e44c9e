import type { RunRecord } from "../../kernel/engine.ts";
import type { WithSteps } from "../../kernel/mount.ts";
import type { Summary } from "../../kernel/run.ts";
import type { WorkflowFacts } from "./machine/outline.ts";
import type { WorkflowState } from "./machine/state.ts";

// How a stored run is read as a workflow.

export const WORKFLOW = "workflow";

export function workflowState({ run }: RunRecord): WorkflowState {
  return (run.state as WithSteps<WorkflowState>).own;
}

export const workflowFacts = ({ workflow }: Summary): WorkflowFacts | undefined =>
  workflow as WorkflowFacts | undefined;
