import { agentHandler } from "../adapters/agents/turn.ts";
import { proofHandler } from "../adapters/proof/proof.ts";
import { baseHandler } from "../adapters/workspace/base.ts";
import { hookHandler } from "../adapters/workspace/hook.ts";
import { refootHandler } from "../adapters/workspace/refoot.ts";
import { worktreeHandler } from "../adapters/workspace/worktree.ts";
import type { Handler } from "../kernel/effect.ts";
import { invariant } from "../kernel/errors.ts";
import { agentTurn } from "../steps/agent.ts";
import { prove } from "../steps/proof.ts";
import { refoot } from "../steps/starting-point.ts";
import { createWorktree, resolveBase, runHook } from "../steps/workspace.ts";
import type { App } from "./app.ts";

/** Those that any kind of run may use, and each kind's own. */
export async function handlers(app: App): Promise<(kind: string) => Handler> {
  const { world } = app;
  const byKind: Record<string, Handler> = {
    [resolveBase.kind]: baseHandler(world),
    [createWorktree.kind]: worktreeHandler(world),
    [runHook.kind]: hookHandler(world),
    [agentTurn.kind]: agentHandler(world),
    [prove.kind]: proofHandler(world),
    [refoot.kind]: refootHandler(world),
    ...Object.assign({}, ...(await Promise.all(app.kinds.map((kind) => kind.handlers(app))))),
  };
  return (kind) => {
    const handler = byKind[kind];
    invariant(handler, `nothing performs ${kind}`);
    return handler;
  };
}
