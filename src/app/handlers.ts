import { agentHandler } from "../adapters/agents/turn.ts";
import { proofHandler } from "../adapters/proof/proof.ts";
import { baseHandler } from "../adapters/workspace/base.ts";
import { hookHandler } from "../adapters/workspace/hook.ts";
import { refootHandler } from "../adapters/workspace/refoot.ts";
import { worktreeHandler } from "../adapters/workspace/worktree.ts";
import { changeHandlers } from "../features/change/handlers.ts";
import { fleetHandlers } from "../features/fleet/handlers.ts";
import { generateHandlers } from "../features/generate/handlers.ts";
import { loopHandlers } from "../features/loop/handlers.ts";
import { queueHandlers } from "../features/queue/handlers.ts";
import { workflowHandlers } from "../features/workflow/handlers.ts";
import type { Handler } from "../kernel/effect.ts";
import { invariant } from "../kernel/errors.ts";
import { agentTurn } from "../steps/agent.ts";
import { prove } from "../steps/proof.ts";
import { refoot } from "../steps/starting-point.ts";
import { createWorktree, resolveBase, runHook } from "../steps/workspace.ts";
import type { App } from "./app.ts";

export function handlers(app: App): (kind: string) => Handler {
  const { world } = app;
  const byKind: Record<string, Handler> = {
    [resolveBase.kind]: baseHandler(world),
    [createWorktree.kind]: worktreeHandler(world),
    [runHook.kind]: hookHandler(world),
    [agentTurn.kind]: agentHandler(world),
    [prove.kind]: proofHandler(world),
    [refoot.kind]: refootHandler(world),
    ...changeHandlers(world),
    ...queueHandlers(app),
    ...workflowHandlers(world),
    ...loopHandlers(world),
    ...generateHandlers(world),
    ...fleetHandlers(app),
  };
  return (kind) => {
    const handler = byKind[kind];
    invariant(handler, `nothing performs ${kind}`);
    return handler;
  };
}
