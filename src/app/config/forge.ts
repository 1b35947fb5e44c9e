import { z } from "zod";
import { STAGES } from "../../machines/change/stages.ts";
import { COPILOT, MERGE_METHODS } from "../../steps/forge.ts";
import { address, duration, keyed, whole, word, words, yesOrNo } from "./values.ts";

/** The settings of the pipeline, and of the forges that it ships to. */
export const changeSettings = {
  pipeline: z.strictObject({
    light_max_tasks: whole(0),
    max_cycles: whole(0),
    max_repairs: whole(0),
    hydrate: yesOrNo.optional(),
    change_folders: yesOrNo.optional(),
  }),
  stage_hooks: keyed(
    STAGES,
    z.strictObject({ pre: word.optional(), post: word.optional() }),
  ).optional(),
  forge: z.strictObject({
    kind: z.enum(["github", "gitea", "local"]).optional(),
    api_url: address.optional(),
    push: yesOrNo.optional(),
    copilot: yesOrNo,
    bots: words,
    poll_interval: duration.refine((ms) => ms > 0, "must be more than 0"),
    poll_timeout: duration,
    merge_method: z.enum(MERGE_METHODS),
  }),
  linear: z.strictObject({ api_url: address.optional() }).optional(),
};

export const CHANGE_DEFAULTS = {
  pipeline: { light_max_tasks: 5, max_cycles: 3, max_repairs: 3 },
  forge: {
    copilot: true,
    bots: [COPILOT],
    poll_interval: "30s",
    poll_timeout: "10m",
    merge_method: "squash" as const,
  },
};
