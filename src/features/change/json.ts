import { z } from "zod";
import { amount, ship, text, texts } from "../../client/parts.ts";

const attempt = z.object({
  number: amount,
  provider: text,
  model: text.nullable(),
  outcome: text.describe("Its verdict, or no_change, too_big, unfinished or dropped"),
  summary: text,
  findings: amount,
  strength: text.nullable(),
  missed: amount.describe("Faults in its code that its tests did not notice"),
  against: z
    .array(
      z.object({ attempt: amount, passed: amount, failed: amount, unfit: amount, failures: texts }),
    )
    .describe("How its code did under each other attempt's tests"),
  ref: text.nullable().describe("The git ref that holds its files"),
  base: text,
});

const attempts = z.object({
  count: amount,
  choice: z
    .object({
      winner: amount,
      by: text.describe("verdict, measurement, reviewer or order"),
      why: text,
    })
    .nullable(),
  all: z.array(attempt),
});

export const change = ship.extend({
  stage: text.nullable(),
  lane: text.nullable(),
  progress: z.record(text, text),
  reviewIterations: amount,
  type: text.nullable(),
  confidence: amount.nullable(),
  tasks: z.object({ total: amount, done: amount }).nullable(),
  forge: text,
  assumptions: texts,
  source: z.object({ kind: text, id: text, url: text.nullable() }).nullable(),
  adopted: text.nullable(),
  folder: text.nullable(),
  attachments: z
    .array(
      z.object({
        name: text,
        bytes: amount,
        image: text.nullable().describe("Its media type, if agents are shown it"),
      }),
    )
    .optional(),
  attempts: attempts.optional(),
  lessons: texts.optional().describe("The rules that it proposes for later changes"),
});

const tally = z.object({ changes: amount, reworked: amount });
const spent = z.object({ usd: amount, tokens: amount, turns: amount });

export const Stats = z.object({
  stored: amount,
  changes: amount,
  withTaskCount: amount,
  threshold: amount,
  lightEligible: amount,
  lightWithoutRework: amount,
  lightWithPr: amount.describe("Of those without rework"),
  buckets: z.array(tally.extend({ label: text, minTasks: amount, maxTasks: amount.nullable() })),
  thresholds: z
    .array(tally.extend({ maxTasks: amount }))
    .describe("What the light lane would take at each"),
  lanes: z.array(
    tally.extend({
      lane: text,
      timed: amount,
      medianDurationMs: amount.nullable(),
      priced: amount,
      medianCostUsd: amount.nullable(),
    }),
  ),
  days: z.array(
    spent.extend({
      day: text,
      unpricedTurns: amount,
      uncountedTurns: amount.describe("Those whose tokens are unknown"),
    }),
  ),
  accounts: z.array(spent.extend({ account: text, timeMs: amount, unpricedTurns: amount })),
});

const lesson = z.object({ id: text, text });

export const Lessons = z.object({
  kept: z.array(lesson).describe("Every author and reviewer is told these"),
  proposed: z.array(lesson.extend({ run: text })).describe("No agent is told these"),
});
