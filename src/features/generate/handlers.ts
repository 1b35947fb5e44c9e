import { join } from "node:path";
import type { World } from "../../adapters/files/world.ts";
import type { App } from "../../app/app.ts";
import type { KindOnWorkers } from "../../app/kind.ts";
import type { Handler, HandlerOf } from "../../kernel/effect.ts";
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

export const onWorkers: KindOnWorkers<App> = {
  handlers({ world }) {
    // The zip is in the hand-over, and the person's own Drover puts it in their folder.
    const upload: HandlerOf<typeof uploadArchive> = {
      perform: async (spec, context) =>
        spec.store.kind === "folder"
          ? { location: join(spec.store.dir, spec.name), expiresAt: null }
          : uploadHandler(world).perform(spec, context),
    };
    return { [uploadArchive.kind]: upload };
  },
};
