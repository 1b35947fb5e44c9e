import type { World } from "../../adapters/files/world.ts";
import type { Handler } from "../../kernel/effect.ts";
import { buildHandler } from "./handlers/build.ts";
import { gatherHandler } from "./handlers/gather.ts";
import { packHandler } from "./handlers/pack.ts";
import { pickUpHandler } from "./handlers/project.ts";
import { loadHandler, renderHandler } from "./handlers/render.ts";
import { applyHandler, parseHandler } from "./handlers/reply.ts";
import { uploadHandler } from "./handlers/upload.ts";
import {
  applyEdits,
  buildProject,
  gatherEdits,
  loadTemplates,
  packProject,
  parseReply,
  pickUp,
  renderTemplates,
  uploadArchive,
} from "./machine/contracts.ts";

export function generateHandlers(world: World): Record<string, Handler> {
  return {
    [pickUp.kind]: pickUpHandler(world),
    [loadTemplates.kind]: loadHandler(world),
    [renderTemplates.kind]: renderHandler(world),
    [parseReply.kind]: parseHandler(world),
    [applyEdits.kind]: applyHandler(world),
    [gatherEdits.kind]: gatherHandler(world),
    [buildProject.kind]: buildHandler(world),
    [packProject.kind]: packHandler(world),
    [uploadArchive.kind]: uploadHandler(world),
  };
}
