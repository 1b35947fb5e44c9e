import { z } from "zod";
import { free } from "./free.ts";
import { keyed, word } from "./values.ts";

export const TIERS = ["cheap", "strong"] as const;

/** It picks among the agents that the user has, which all run under the user's permissions and budget. */
export const choice = z.strictObject({
  provider: free(word).optional(),
  model: free(word).optional(),
  effort: free(word).optional(),
});

/** Who stands behind each tier that a loop's nodes name. */
export const loopSetting = keyed(TIERS, choice).optional();
