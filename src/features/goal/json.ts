import { z } from "zod";
import { Proof, text, texts } from "../../client/parts.ts";

export const goal = z.object({
  stage: text.describe("planning, proposed, queued, checking or checked"),
  queue: text.nullable(),
  changes: z.array(
    z.object({
      key: text,
      title: text,
      repo: text,
      after: texts.describe("The keys of the changes that it follows"),
      id: text.nullable().describe("Its change, once the plan is accepted"),
      request: text.optional().describe("A list of runs leaves this out"),
      state: text.optional().describe("Of its entry on the queue"),
    }),
  ),
  note: text.optional().describe("What the agent said of its plan. A list of runs leaves this out"),
  proofs: z
    .array(Proof.extend({ repo: text }))
    .describe("For each repository, the proof of all its changes together"),
  missing: texts.nullable().describe("What the reviewer finds missing. Null until it is reviewed"),
  remarks: texts,
  outdated: texts.optional().describe("The changes that have moved on since they were checked"),
});
