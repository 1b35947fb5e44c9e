import { agentPerformer } from "../effects/agent/turn.ts";
import { commitPerformer } from "../effects/change/commit.ts";
import { surveyPerformer } from "../effects/change/survey.ts";
import type { World } from "../effects/files/world.ts";
import { publishPerformer } from "../effects/forge/forge.ts";
import { localForge } from "../effects/forge/local.ts";
import { proofPerformer } from "../effects/proof/proof.ts";
import {
  closePerformer,
  landPerformer,
  mergePerformer,
  openPerformer,
  splitPerformer,
} from "../effects/workflow/branches.ts";
import { workflowHookPerformer } from "../effects/workflow/hook.ts";
import { replyPerformer } from "../effects/workflow/reply.ts";
import { scriptPerformer } from "../effects/workflow/script.ts";
import { basePerformer } from "../effects/workspace/base.ts";
import { hookPerformer } from "../effects/workspace/hook.ts";
import { worktreePerformer } from "../effects/workspace/worktree.ts";
import type { Performer } from "../kernel/effect.ts";
import { invariant } from "../kernel/errors.ts";
import { survey } from "../machines/change/survey.ts";
import {
  callHook,
  closeBranch,
  landBranch,
  mergeBranches,
  openBranch,
  readReply,
  runScript,
  splitItems,
} from "../machines/workflow/contracts.ts";
import { agentTurn } from "../steps/agent.ts";
import { prove } from "../steps/proof.ts";
import { commitChange, publish } from "../steps/ship.ts";
import { createWorktree, resolveBase, runHook } from "../steps/workspace.ts";

export function performers(world: World): (kind: string) => Performer {
  const byKind: Record<string, Performer> = {
    [resolveBase.kind]: basePerformer(world),
    [createWorktree.kind]: worktreePerformer(world),
    [runHook.kind]: hookPerformer(world),
    [agentTurn.kind]: agentPerformer(world),
    [survey.kind]: surveyPerformer(world),
    [prove.kind]: proofPerformer(world),
    [commitChange.kind]: commitPerformer(world),
    [readReply.kind]: replyPerformer(world),
    [runScript.kind]: scriptPerformer(world),
    [callHook.kind]: workflowHookPerformer(world),
    [splitItems.kind]: splitPerformer(world),
    [openBranch.kind]: openPerformer(world),
    [closeBranch.kind]: closePerformer(world),
    [mergeBranches.kind]: mergePerformer(world),
    [landBranch.kind]: landPerformer(world),
    [publish.kind]: publishPerformer(localForge(world)),
  };
  return (kind) => {
    const performer = byKind[kind];
    invariant(performer, `nothing performs ${kind}`);
    return performer;
  };
}
