import { agentPerformer } from "../effects/agent/turn.ts";
import { proofPerformer } from "../effects/proof/proof.ts";
import { basePerformer } from "../effects/workspace/base.ts";
import { hookPerformer } from "../effects/workspace/hook.ts";
import { refootPerformer } from "../effects/workspace/refoot.ts";
import { worktreePerformer } from "../effects/workspace/worktree.ts";
import type { Performer } from "../kernel/effect.ts";
import { invariant } from "../kernel/errors.ts";
import { agentTurn } from "../steps/agent.ts";
import { refoot } from "../steps/footing.ts";
import { prove } from "../steps/proof.ts";
import { createWorktree, resolveBase, runHook } from "../steps/workspace.ts";
import type { App } from "./app.ts";
import { changePerformers } from "./change/performers.ts";
import { fleetPerformers } from "./fleet/performers.ts";
import { generatePerformers } from "./generate/performers.ts";
import { loopPerformers } from "./loop/performers.ts";
import { queuePerformers } from "./queue/performers.ts";
import { workflowPerformers } from "./workflow/performers.ts";

export function performers(app: App): (kind: string) => Performer {
  const { world } = app;
  const byKind: Record<string, Performer> = {
    [resolveBase.kind]: basePerformer(world),
    [createWorktree.kind]: worktreePerformer(world),
    [runHook.kind]: hookPerformer(world),
    [agentTurn.kind]: agentPerformer(world),
    [prove.kind]: proofPerformer(world),
    [refoot.kind]: refootPerformer(world),
    ...changePerformers(world),
    ...queuePerformers(app),
    ...workflowPerformers(world),
    ...loopPerformers(world),
    ...generatePerformers(world),
    ...fleetPerformers(app),
  };
  return (kind) => {
    const performer = byKind[kind];
    invariant(performer, `nothing performs ${kind}`);
    return performer;
  };
}
