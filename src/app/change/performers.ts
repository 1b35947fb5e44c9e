import { commitPerformer } from "../../effects/change/commit.ts";
import { surveyPerformer } from "../../effects/change/survey.ts";
import type { World } from "../../effects/files/world.ts";
import { publishPerformer } from "../../effects/forge/forge.ts";
import { localForge } from "../../effects/forge/local.ts";
import type { Performer } from "../../kernel/effect.ts";
import { survey } from "../../machines/change/survey.ts";
import { commitChange, publish } from "../../steps/ship.ts";

export function changePerformers(world: World): Record<string, Performer> {
  return {
    [survey.kind]: surveyPerformer(world),
    [commitChange.kind]: commitPerformer(world),
    [publish.kind]: publishPerformer(localForge(world)),
  };
}
