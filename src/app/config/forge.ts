import { z } from "zod";
import { STAGES } from "../../features/change/machine/stages.ts";
import { COPILOT, HOSTED_FORGES, MERGE_METHODS } from "../../steps/forge.ts";
import { free, noOthers } from "./free.ts";
import { address, duration, keyed, whole, word, words, yesOrNo } from "./values.ts";

/** The settings of the pipeline, and of the forges that it ships to. */
export const changeSettings = {
  pipeline: z.strictObject({
    light_max_tasks: free(whole(0)),
    max_cycles: free(whole(0)),
    max_repairs: free(whole(0)),
    hydrate: free(yesOrNo).optional(),
    change_folders: free(yesOrNo).optional(),
  }),
  stage_hooks: keyed(
    STAGES,
    z.strictObject({ pre: free(word).optional(), post: free(word).optional() }),
  ).optional(),
  forge: z.strictObject({
    kind: free(
      z.enum([...HOSTED_FORGES, "local"]),
      (it, own) => it === "local" || it === own,
    ).optional(),
    api_url: address.optional(),
    // A repository's `true` gives no permission. All that it could do is undo the user's `false`.
    push: free(yesOrNo, (it, own) => !it || own !== false).optional(),
    copilot: free(yesOrNo, (it, own) => !it || own),
    bots: free(words, noOthers),
    poll_interval: free(duration.refine((ms) => ms > 0, "must be more than 0")),
    poll_timeout: free(duration),
    merge_method: free(z.enum(MERGE_METHODS)),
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
