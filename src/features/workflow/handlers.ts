import type { World } from "../../adapters/files/world.ts";
import type { App } from "../../app/app.ts";
import type { KindOnWorkers } from "../../app/kind.ts";
import type { Handler } from "../../kernel/effect.ts";
import { closeHandler, landHandler, openHandler, splitHandler } from "./handlers/branches.ts";
import { saveHandler } from "./handlers/checkpoint.ts";
import { workflowHookHandler } from "./handlers/hook.ts";
import { mergeHandler } from "./handlers/merge.ts";
import { replyHandler } from "./handlers/reply.ts";
import { scriptHandler } from "./handlers/script.ts";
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
} from "./machine/contracts.ts";

export function workflowHandlers(world: World): Record<string, Handler> {
  return {
    [readReply.kind]: replyHandler(world),
    [runScript.kind]: scriptHandler(world),
    [callHook.kind]: workflowHookHandler(world),
    [saveEdits.kind]: saveHandler(world),
    [splitItems.kind]: splitHandler(world),
    [openBranch.kind]: openHandler(world),
    [closeBranch.kind]: closeHandler(world),
    [mergeBranches.kind]: mergeHandler(world),
    [landBranch.kind]: landHandler(world),
  };
}

export const onWorkers: KindOnWorkers<App> = { unrepeatable: [runScript.kind, callHook.kind] };
