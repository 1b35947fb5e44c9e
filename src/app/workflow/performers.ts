import type { World } from "../../effects/files/world.ts";
import {
  closePerformer,
  landPerformer,
  openPerformer,
  splitPerformer,
} from "../../effects/workflow/branches.ts";
import { savePerformer } from "../../effects/workflow/checkpoint.ts";
import { workflowHookPerformer } from "../../effects/workflow/hook.ts";
import { mergePerformer } from "../../effects/workflow/merge.ts";
import { replyPerformer } from "../../effects/workflow/reply.ts";
import { scriptPerformer } from "../../effects/workflow/script.ts";
import type { Performer } from "../../kernel/effect.ts";
import {
  callHook,
  closeBranch,
  landBranch,
  mergeBranches,
  openBranch,
  readReply,
  runScript,
  saveEdits,
  splitItems,
} from "../../machines/workflow/contracts.ts";

export function workflowPerformers(world: World): Record<string, Performer> {
  return {
    [readReply.kind]: replyPerformer(world),
    [runScript.kind]: scriptPerformer(world),
    [callHook.kind]: workflowHookPerformer(world),
    [saveEdits.kind]: savePerformer(world),
    [splitItems.kind]: splitPerformer(world),
    [openBranch.kind]: openPerformer(world),
    [closeBranch.kind]: closePerformer(world),
    [mergeBranches.kind]: mergePerformer(world),
    [landBranch.kind]: landPerformer(world),
  };
}
