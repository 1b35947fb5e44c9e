import type { World } from "../../effects/files/world.ts";
import { buildPerformer } from "../../effects/generate/build.ts";
import { gatherPerformer } from "../../effects/generate/gather.ts";
import { packPerformer } from "../../effects/generate/pack.ts";
import { pickUpPerformer } from "../../effects/generate/project.ts";
import { loadPerformer, renderPerformer } from "../../effects/generate/render.ts";
import { applyPerformer, parsePerformer } from "../../effects/generate/reply.ts";
import { uploadPerformer } from "../../effects/storage/upload.ts";
import type { Performer } from "../../kernel/effect.ts";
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
} from "../../machines/generate/contracts.ts";

export function generatePerformers(world: World): Record<string, Performer> {
  return {
    [pickUp.kind]: pickUpPerformer(world),
    [loadTemplates.kind]: loadPerformer(world),
    [renderTemplates.kind]: renderPerformer(world),
    [parseReply.kind]: parsePerformer(world),
    [applyEdits.kind]: applyPerformer(world),
    [gatherEdits.kind]: gatherPerformer(world),
    [buildProject.kind]: buildPerformer(world),
    [packProject.kind]: packPerformer(world),
    [uploadArchive.kind]: uploadPerformer(world),
  };
}
