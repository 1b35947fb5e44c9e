import { z } from "zod";
import { amount, Reason, text, time } from "../../client/parts.ts";

export const Schedules = z.object({
  operator: amount.nullable().describe("Its process. With none, no schedule starts anything"),
  schedules: z.array(
    z.object({
      name: text,
      cron: text,
      timeZone: text,
      repo: text,
      title: text,
      text: text.describe("The request"),
      nextAt: time.nullable().describe("One that has passed is run once an operator is there"),
      change: text.nullable().describe("The id of its latest change"),
      passedOver: z
        .object({ at: time, times: amount, reason: Reason })
        .nullable()
        .describe("Why its latest time started nothing, and how many in a row have not"),
    }),
  ),
});
