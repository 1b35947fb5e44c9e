import { z } from "zod";
import { amount, Reason, text, texts, time } from "../../client/parts.ts";

export const queue = z.object({
  mode: text.nullable(),
  order: text.nullable(),
  paused: z.boolean().optional().describe("It may still be finishing what was under way"),
  parallel: amount.nullable(),
  deadline: time.nullable(),
  at: time.optional().describe("When its work is to begin. Absent once that time has come"),
  quota: z
    .object({
      percent: amount,
      reached: text.nullable().describe("Why no change begins, while the quota is used"),
      unguarded: texts.describe("For each account that had no figure, a sentence that says so"),
    })
    .optional(),
  entries: z.array(
    z.object({
      id: text,
      title: text,
      repo: text,
      state: text,
      reason: Reason.nullable(),
      after: texts,
      follows: texts.optional().describe("Those of `after` that it was told to follow"),
      confidence: amount.nullable(),
      verdict: text.nullable(),
      grade: text.optional(),
      branch: text.nullable(),
      pr: text.nullable(),
      merged: text.nullable(),
      ahead: text.optional().describe("`proving` or `proved`, ahead of its turn to merge"),
      rejected: z.boolean().optional().describe("Its change was rejected or cancelled"),
      accepted: z.boolean().optional().describe("The findings that held its proof were accepted"),
      waits: text.optional().describe("Why it is not moving. A list of runs leaves this out"),
    }),
  ),
  goals: z
    .array(
      z.object({
        id: text,
        title: text,
        entries: texts,
        status: text.optional(),
        reason: Reason.nullable().optional(),
      }),
    )
    .optional()
    .describe("The goals that some of the entries were planned for"),
});
