import { z } from "zod";

// What the API gives. These shapes only ever gain fields, and codes, kinds and names are open sets.

const text = z.string();
const texts = z.array(text);
const time = text.describe("ISO 8601");
const amount = z.number();

export const STATUSES = ["running", "waiting", "succeeded", "failed", "cancelled"] as const;

const remedies = z
  .array(
    z.object({
      label: text,
      operation: text.describe("One of the API's operations, or else something for a terminal"),
      arguments: z.record(text, z.unknown()).describe("Null is for the person to give"),
    }),
  )
  .optional()
  .describe("What can be done about it");

export const Reason = z.object({ code: text, message: text, remedies });

export const Failure = z.object({ error: Reason });

const usage = z.object({
  inputTokens: amount,
  cachedTokens: amount,
  outputTokens: amount,
  costUsd: amount.nullable().describe("Null where no price is known"),
});

export const Spend = usage.extend({ turns: amount, unpricedTurns: amount });

const located = Reason.extend({ file: text.nullable(), line: amount.nullable() });

export const Proof = z.object({
  commit: text,
  verdict: z.enum(["proven", "held", "failed", "unchecked"]),
  checks: texts,
  findings: z.array(located),
  tests: z
    .object({
      passed: amount,
      failed: amount,
      skipped: amount,
      added: amount,
      addedFailingOnBase: amount,
      alreadyFailing: texts,
      flaky: texts,
    })
    .nullable(),
});

/** What a change, a loop and a workflow all say of their shipping. */
const ship = z.object({
  base: z.object({ name: text, commit: text }).nullable(),
  commit: text.nullable(),
  notPushed: Reason.nullable(),
  pr: text.nullable(),
  ci: text.nullable(),
  accepted: z.boolean(),
  merged: text.nullable(),
  notMerged: Reason.nullable(),
  rejected: z.boolean(),
  findings: texts,
  proof: Proof.nullable(),
});

const change = ship.extend({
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
});

const queue = z.object({
  mode: text.nullable(),
  order: text.nullable(),
  paused: z.boolean().optional().describe("It may still be finishing what was under way"),
  parallel: amount.nullable(),
  deadline: time.nullable(),
  entries: z.array(
    z.object({
      id: text,
      title: text,
      repo: text,
      state: text,
      reason: Reason.nullable(),
      after: texts,
      confidence: amount.nullable(),
      verdict: text.nullable(),
      branch: text.nullable(),
      pr: text.nullable(),
      merged: text.nullable(),
    }),
  ),
});

const loop = ship.extend({
  status: text,
  checkpoint: text.nullable(),
  rounds: amount,
  milestone: text,
  gate: text,
  rows: z.array(z.object({ name: text, verify: text, closed: z.boolean() })),
  closed: text.nullable().describe("The commit that holds every closed round. It is on no branch"),
});

const generate = z.object({
  type: text,
  state: text,
  failedIn: text.nullable(),
  step: text.nullable(),
  upload: z.object({ location: text, expiresAt: time.nullable() }).nullable(),
  patches: amount,
  passed: texts,
  errors: z.array(located),
  archive: z.object({ sha256: text, bytes: amount, files: amount }).nullable(),
  link: text.nullable(),
});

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
  workflow: ship.extend({ name: text, dryRun: z.boolean(), at: texts }).nullable(),
  proof: Proof.nullable(),
  generate: generate.nullable(),
  queue: queue.nullable(),
  loop: loop.nullable(),
  children: texts,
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

export const Standing = RunBrief.extend({
  notes: z.array(Reason),
  questions: z.array(Question),
  shipped: z.object({ pr: text.nullable(), stat: text, merge: text }).nullable(),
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
  files: z.record(text, text).describe("Paths on the server's machine, by name"),
  documents: texts.describe("The names of the files that can be read"),
});

export const StepDetail = Step.extend({ prompts: texts.describe("Each turn's exact prompt") });

export const RunPage = z.object({ runs: z.array(RunBrief), total: amount, next: text.nullable() });

export const Repos = z.object({ here: text.nullable(), repos: texts });

const socket = text.nullable().describe("Its tmux server's socket, or null for no tmux");

export const Pane = z.object({
  socket,
  pane: text,
  change: text.nullable(),
  repo: text.nullable(),
  session: text,
  branch: text.nullable(),
  stage: text.nullable(),
  autoAnswer: z.boolean(),
  agent: text.nullable(),
  fate: text.nullable(),
  health: text,
  pr: text.nullable(),
  lastTransition: time,
  question: z
    .object({
      mark: text.describe("Names this question, so that an answer cannot land on a later one"),
      kind: text,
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
  instructions: text.nullable(),
  limit: amount,
  enabled: z.boolean(),
  health: text,
  error: text.nullable(),
  active: z.array(z.object({ item: text, change: text })),
  completed: texts,
  waiting: amount,
  checkedAt: time.nullable(),
});

export const Note = z.object({
  id: text,
  kind: text,
  text,
  refs: texts,
  updatedAt: time,
  resolvedAt: time.nullable(),
  stale: z.boolean(),
});

export const Fleets = z.object({
  fleets: z.array(
    z.object({
      socket,
      operator: amount.nullable().describe("Its process. With none, nothing is watched"),
      lastTickAt: time.nullable(),
      panes: z.array(Pane),
      watches: z.array(Watch),
      notes: z.array(Note),
      log: z.array(z.object({ at: time, code: text, text })),
    }),
  ),
});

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

export const Graph = z.object({
  nodes: z.array(
    z.object({
      id: text,
      label: text,
      detail: text,
      state: text,
      visits: amount,
      run: text.optional(),
    }),
  ),
  edges: z.array(z.object({ from: text, to: text, label: text, taken: z.boolean() })),
});

export const Diff = z.object({
  base: text,
  commit: text,
  files: z.array(
    z.object({
      path: text,
      from: text.nullable(),
      added: amount.nullable(),
      removed: amount.nullable(),
      patch: text.nullable().describe("Null if it is too long to give"),
    }),
  ),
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

const tally = z.object({ changes: amount, reworked: amount });
const spent = z.object({ usd: amount, tokens: amount, turns: amount });

export const Stats = z.object({
  stored: amount,
  changes: amount,
  withTaskCount: amount,
  threshold: amount,
  lightEligible: amount,
  buckets: z.array(tally.extend({ label: text })),
  lanes: z.array(
    tally.extend({
      lane: text,
      medianDurationMs: amount.nullable(),
      medianCostUsd: amount.nullable(),
    }),
  ),
  days: z.array(spent.extend({ day: text })),
  accounts: z.array(spent.extend({ account: text, unpricedTurns: amount })),
});
