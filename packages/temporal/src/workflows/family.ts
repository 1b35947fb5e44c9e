import { getExternalWorkflowHandle, workflowInfo } from "@temporalio/workflow";
import { postToRun, stirRun, workflowId } from "../protocol.ts";

// What runs say to each other. One that is not there, or was deleted, has no need to hear it.

const handleOf = (run: string): ReturnType<typeof getExternalWorkflowHandle> =>
  getExternalWorkflowHandle(workflowId(workflowInfo().taskQueue, "run", run));

export function stirParent(parent: string): Promise<void> {
  return handleOf(parent)
    .signal(stirRun)
    .catch(() => {});
}

export function cancelChild(child: string): Promise<void> {
  return handleOf(child)
    .signal(postToRun, { request: "orphaned", command: { type: "cancel" } })
    .catch(() => {});
}
