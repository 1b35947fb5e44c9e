import { z } from "zod";
import { amount, ship, text } from "../../client/parts.ts";

export const loop = ship.extend({
  status: text,
  checkpoint: text.nullable(),
  rounds: amount,
  milestone: text,
  gate: text,
  rows: z.array(z.object({ name: text, verify: text, closed: z.boolean() })),
  closed: text.nullable().describe("The commit that holds every closed round. It is on no branch"),
});
