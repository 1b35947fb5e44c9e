import { z } from "zod";
import { STAGES } from "../../machines/change/stages.ts";
import { keyed, whole, word } from "./values.ts";

/** The settings of the pipeline, and of the forges that it ships to. */
export const changeSettings = {
  pipeline: z.strictObject({
    light_max_tasks: whole(0),
    max_cycles: whole(0),
    max_repairs: whole(0),
    hydrate: z.boolean("must be true or false").optional(),
  }),
  stage_hooks: keyed(
    STAGES,
    z.strictObject({ pre: word.optional(), post: word.optional() }),
  ).optional(),
};

export const CHANGE_DEFAULTS = {
  pipeline: { light_max_tasks: 5, max_cycles: 3, max_repairs: 3 },
};
