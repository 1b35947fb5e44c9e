import { z } from "zod";
import { keyed, word } from "./values.ts";

export const TIERS = ["cheap", "strong"] as const;

/** Who stands behind each tier that a loop's nodes name. */
export const loopSetting = keyed(
  TIERS,
  z.strictObject({ provider: word.optional(), model: word.optional(), effort: word.optional() }),
).optional();
