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

type Handlers = Readonly<Record<string, Handler>>;

/**
 * Finds an effect's handler among those that any kind of run may use, and each kind's own. A kind's
 * are loaded only once they are looked in, and those of the run's own kind are looked in first.
 */
export function handlers(app: App): (effect: string, runKind: string) => Promise<Handler> {
  const { world } = app;
  const shared: Handlers = {
    [resolveBase.kind]: baseHandler(world),
    [createWorktree.kind]: worktreeHandler(world),
    [runHook.kind]: hookHandler(world),
    [agentTurn.kind]: agentHandler(world),
    [prove.kind]: proofHandler(world),
    [refoot.kind]: refootHandler(world),
  };
  const loaded = new Map<string, Promise<Handlers>>();
  return async (effect, runKind) => {
    let handler = shared[effect];
    for (const kind of [...app.kinds.filter(({ name }) => name === runKind), ...app.kinds]) {
      if (handler) break;
      if (!loaded.has(kind.name)) loaded.set(kind.name, kind.handlers(app));
      handler = (await loaded.get(kind.name))?.[effect];
    }
    invariant(handler, `nothing performs ${effect}`);
    return handler;
  };
}
