import { z } from "zod";
import { change } from "../features/change/json.ts";
import { Pane } from "../features/fleet/json.ts";
import { generate } from "../features/generate/json.ts";
import { goal } from "../features/goal/json.ts";
import { loop } from "../features/loop/json.ts";
import { proof } from "../features/proof/json.ts";
import { queue } from "../features/queue/json.ts";
import { workflow } from "../features/workflow/json.ts";
import { amount, Reason, remedies, text, texts, time } from "./parts.ts";

// What the API gives. These shapes only ever gain fields, and codes, kinds and names are open sets.

export { Lessons, Stats } from "../features/change/json.ts";
export { Fleets, Note, Pane, Watch } from "../features/fleet/json.ts";
export { Schedules } from "../features/schedule/json.ts";
export { Graph } from "./graph.ts";
export { Proof, Reason } from "./parts.ts";
export { PushPermission, Trust } from "./permissions.ts";
export { Diff, Review, ReviewFile, Reviews } from "./review.ts";

export const STATUSES = ["running", "waiting", "succeeded", "failed", "cancelled"] as const;

export const Failure = z.object({ error: Reason });

const usage = z.object({
  inputTokens: amount.describe("All three are 0 for an agent that does not tell of its tokens"),
  cachedTokens: amount,
  outputTokens: amount,
  costUsd: amount.nullable().describe("Null where no price is known"),
});

export const Spend = usage.extend({ turns: amount, unpricedTurns: amount });

export const RunBrief = z.object({
  id: text,
  kind: text,
  title: text,
  status: z.enum(STATUSES),
  reason: Reason.nullable(),
  repo: text.nullable(),
  branch: text.nullable(),
  worktree: text.nullable(),
  createdAt: time,
  updatedAt: time,
  usage: Spend,
  change: change.nullable(),
  workflow: workflow.nullable(),
  proof: proof.nullable(),
  generate: generate.nullable(),
  queue: queue.nullable(),
  goal: goal.nullable(),
  loop: loop.nullable(),
  children: texts,
  files: z.record(text, text).describe("Paths on the server's machine, by name"),
});

export const Question = z.object({
  run: text,
  key: text.describe("Names this question, so that an answer cannot land on a later one"),
  step: text.optional(),
  reason: Reason,
  details: texts,
  options: z.array(z.object({ id: text, label: text })),
  text: text.nullable().describe("What free text is taken to mean, or null if none is taken"),
});

const Summary = z.object({
  does: text.describe("Empty for work that had no intake"),
  size: z.object({ files: amount, added: amount, removed: amount }),
  said: texts.describe("What the person has said since the request"),
  author: texts.describe("The author's account of the work, with its warnings"),
  shouldFix: texts,
  questions: texts,
  assumptions: texts.describe("The riskiest first"),
  readFirst: z.array(z.object({ file: text, line: amount, why: text })),
  reviewWaived: z.literal(true).optional().describe("A person finished its review by hand"),
});

const Decision = z.object({
  by: z.enum(["person", "author"]),
  kind: z.enum(["answer", "revision", "steering", "reply"]),
  about: text.nullable().describe("The question that was answered, or the author's step"),
  text,
});

export const Standing = RunBrief.extend({
  notes: z.array(Reason),
  question: Question.nullable().describe("The first of `questions`"),
  questions: z.array(Question),
  shipped: z
    .object({
      pr: text.nullable(),
      stat: text,
      look: text,
      merge: text,
      summary: Summary.optional(),
    })
    .nullable(),
  decisions: z.array(Decision).describe("What has been said since the request, oldest first"),
  actions: texts.describe("What can be done now, such as resume, accept or merge"),
  raise: z.object({ run: text, budget: text }).nullable().describe("For a spent budget"),
});

export const Step = z.object({
  name: text,
  visit: amount,
  outcome: text,
  summary: text,
  startedAt: time,
  endedAt: time.nullable(),
  kind: text.optional().describe("For a workflow's step: its kind of node"),
  branch: text.optional().describe("For a workflow's step: the parallel branch that it ran in"),
  state: text.optional().describe("For a generation job's step: the state that it belongs to"),
  change: text.optional().describe("For a queue's step: the change that it was for"),
  purpose: text.optional(),
  provider: text.optional(),
  account: text.optional(),
  permissions: text.nullish(),
  model: z.object({ requested: text.nullable(), actual: text.nullable() }).optional(),
  context: z
    .object({
      fidelity: text,
      thread: text.nullable(),
      fidelitySource: text.optional(),
      threadSource: text.nullish(),
      reused: z.boolean(),
      reason: text.nullable().describe("Why no session was reused"),
    })
    .optional(),
  usage: Spend.optional(),
  turns: z
    .array(
      z.object({
        prompt: text.describe("The file that holds it, on the server's machine"),
        provider: text.nullable(),
        session: text.nullable(),
        end: text.nullable(),
        reason: Reason.nullable(),
        problem: Reason.nullable(),
        usage: usage.nullable(),
        denials: texts,
      }),
    )
    .optional(),
});

export const Run = Standing.extend({
  steps: z.array(Step),
  documents: texts.describe("The names of the files that can be read"),
});

export const StepDetail = Step.extend({ prompts: texts.describe("Each turn's exact prompt") });

export const RunPage = z.object({ runs: z.array(RunBrief), total: amount, next: text.nullable() });

export const Repos = z.object({ here: text.nullable(), repos: texts });

const section = z.object({ total: amount, runs: z.array(Standing) });

export const Needs = z.object({
  panes: z.array(Pane).describe("Those whose question is left to a person"),
  decisions: section,
  ready: section,
  failed: section,
  waiting: section,
  running: section,
  limits: z.array(z.object({ account: text, reason: Reason, until: time.nullable() })),
});

const line = z.object({ kind: text, step: text.nullable(), text, remedies });

export const LogEntry = line.extend({ at: time });

export const Log = z.object({
  entries: z.array(LogEntry),
  earlier: text.nullable().describe("Give it as `before` for the page before this one"),
  cursor: text.describe("Where the run's stream goes on from this page"),
});

export const JournalEvent = z.object({ seq: amount, at: time, type: text, lines: z.array(line) });

export const Changed = z.object({ runs: z.array(RunBrief) });

export const Queue = z.object({
  queue: Standing.nullable(),
  changes: z.array(RunBrief),
  defaultMode: text.nullable().describe("What a start that names no mode would run in"),
});

export const Added = Queue.extend({ ids: texts });

export const Affected = z.object({
  effects: texts.describe("What a skip would do, in sentences that name changes by their titles"),
});

export const Revoked = z.object({ revoked: texts });

export const Setting = z.object({
  file: text,
  approved: z.boolean().describe("False if the file also asks for something that is not approved"),
});
