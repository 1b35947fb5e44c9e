import { z } from "zod";
import { amount, remedies, text, texts, time } from "../../client/parts.ts";

const socket = text.nullable().describe("Its tmux server's socket, or null for no tmux");

export const Pane = z.object({
  socket,
  pane: text,
  role: text,
  change: text.nullable(),
  repo: text.nullable(),
  session: text,
  branch: text.nullable(),
  stage: text.nullable(),
  stopStage: text.nullable(),
  spawnedBy: text.nullable(),
  autoAnswer: z.boolean(),
  queued: z.boolean(),
  agent: text.nullable(),
  idleMs: amount.nullable(),
  fate: text.nullable(),
  stuck: z.boolean(),
  health: text,
  pr: text.nullable(),
  enrolledAt: time,
  lastTransition: time,
  question: z
    .object({
      mark: text.describe("Names this question, so that an answer cannot land on a later one"),
      kind: text,
      status: text,
      summary: text,
      text: text.describe("The dialog as the screen shows it"),
      options: texts,
      why: text.nullable().describe("Why it was not answered"),
      since: time,
      defaultsAt: time.nullable(),
    })
    .nullable(),
});

export const Watch = z.object({
  name: text,
  source: text,
  query: z.record(text, text),
  repo: text.nullable(),
  stopStage: text.nullable(),
  instructions: text.nullable(),
  limit: amount,
  enabled: z.boolean(),
  health: text,
  error: text.nullable(),
  active: z.array(z.object({ item: text, change: text })),
  known: texts,
  completed: texts,
  waiting: amount,
  checkedAt: time.nullable(),
});

export const Note = z.object({
  id: text,
  kind: text,
  text,
  refs: texts,
  createdAt: time,
  updatedAt: time,
  resolvedAt: time.nullable(),
  stale: z.boolean(),
});

export const Fleets = z.object({
  fleets: z.array(
    z.object({
      socket,
      operator: amount.nullable().describe("Its process. With none, nothing is watched"),
      tick: amount,
      lastTickAt: time.nullable(),
      nextTickAt: time.nullable(),
      panes: z.array(Pane),
      watches: z.array(Watch),
      notes: z.array(Note),
      branches: z
        .record(text, z.object({ branch: text.nullable(), repo: text.nullable() }))
        .describe("By change"),
      log: z.array(z.object({ at: time, code: text, text, remedies })),
    }),
  ),
});
