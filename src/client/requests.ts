import { z } from "zod";
import { STATUSES } from "./replies.ts";

// What the API takes. An unknown field is refused, so that a misspelt one is never passed over.

const text = z
  .string()
  .refine((it) => !it.includes("\0"), "must be text, with no NUL character in it");
const word = text.min(1);
const flag = z.boolean().optional();
const count = (most: number): z.ZodOptional<z.ZodInt> => z.int().min(1).max(most).optional();

const repo = word.describe(
  "A folder of the repository. The default is where the server was started",
);
const agent = word.optional().describe("A provider's name");
const base = word.optional().describe("The branch, tag or commit to start from");
const commit = word.describe("The `change.commit` that you looked at. Any other is refused");
const method = z.enum(["squash", "merge", "rebase"]).optional();
const allowUnchecked = flag.describe("Merge even what no check was run on");

export const nothing = z.strictObject({});

export const search = z.strictObject({
  q: text.optional().describe("Words of the title, id, branch or repository"),
  status: z.enum(STATUSES).optional(),
  kind: word.optional().describe("change, workflow, queue, goal, loop, generate or proof"),
  repo: word.optional().describe("The repository's root"),
  limit: count(500).describe("50 unless given, and 10 for a tool"),
  cursor: word.optional().describe("The `next` of the page before"),
});

export const needs = z.strictObject({
  hours: count(24 * 365).describe("How far back to list what has ended. 72 unless given"),
  limit: count(1000).describe("The most runs in each section. 20 unless given, and 10 for a tool"),
});

export const stats = z.strictObject({ repo: word.optional().describe("The repository's root") });

export const detail = z.strictObject({ all: flag.describe("Every step, not just the latest 200") });

export const log = z.strictObject({ before: word.optional().describe("A page's `earlier`") });

export const stream = z.strictObject({
  cursor: word.optional().describe("The id of the last message heard, as in Last-Event-ID"),
});

const changeTerms = {
  repo: repo.optional(),
  agent,
  base,
  check: word.optional().describe("The command that proves it, if not the repository's own"),
  lane: z.enum(["light", "full", "quick"]).optional().describe("Quick has no intake or plan"),
  local: flag.describe("Push nothing"),
  includeDirty: flag.describe("Start from the checkout's uncommitted edits too"),
  reviewIntake: flag.describe("Stop for a person once the intake is written"),
  attachments: z
    .array(
      z.strictObject({
        name: word.describe("What to call it. No file is read"),
        content: z.string(),
        encoding: z.enum(["utf8", "base64"]).optional().describe("utf8 unless given"),
      }),
    )
    .optional()
    .describe("Screenshots, mock-ups or logs for its agents: at most 10, of 20 MB in all"),
  attempts: count(5).describe("Write it this many times apart, and keep the best"),
  attemptAgents: z
    .array(word)
    .optional()
    .describe("The attempts' authors in turn, each a provider or provider:model"),
};

export const change = z.strictObject({
  text: text.describe("What to change, or an issue's id"),
  ...changeTerms,
});

export const workflow = z.strictObject({
  file: word.describe("A workflow's file, folder or name, from the repository"),
  repo: repo.optional(),
  agent,
  base,
  goal: word.optional(),
  inputs: z
    .record(
      z.string().regex(/^[\w.-]+$/, "can have only letters, digits, dots, dashes and underscores"),
      z.union([text, z.number(), z.boolean()]),
    )
    .optional(),
  dryRun: flag,
});

export const generation = z.strictObject({
  text: text.optional().describe("What to build"),
  schema: word.optional().describe("The path of a schema file, from the repository"),
  type: word.optional().describe("The project type, such as python-react"),
  repo: repo.optional(),
  agent,
  noModel: flag,
});

export const loop = z.strictObject({
  text: text.optional().describe("The goal"),
  verify: z.array(word).optional().describe("Commands that pass once the goal is met"),
  file: word.optional().describe("A loop file, from the repository, in place of those two"),
  repo: repo.optional(),
  agent,
  base,
  rounds: z.int().min(1).optional().describe("The most rounds"),
  local: changeTerms.local,
  includeDirty: changeTerms.includeDirty,
});

export const goal = z.strictObject({
  text: text.describe("What should exist, or an issue's id"),
  repos: z
    .array(word)
    .max(20)
    .optional()
    .describe("Folders of other repositories that it may change"),
  repo: repo.optional(),
  agent,
  base,
  check: changeTerms.check,
  lane: changeTerms.lane,
  local: changeTerms.local,
});

export const plan = z.strictObject({
  key: word.describe("That of the question which offers the plan"),
  changes: z.array(
    z.strictObject({
      key: text,
      request: text,
      after: z.array(word).optional().describe("The keys of the changes that it follows"),
      repo: word.optional().describe("Its repository's name or path, if not the first"),
    }),
  ),
});

export const start = z.discriminatedUnion("kind", [
  change.extend({ kind: z.literal("change") }),
  workflow.extend({ kind: z.literal("workflow") }),
  generation.extend({ kind: z.literal("generate") }),
  loop.extend({ kind: z.literal("loop") }),
  goal.extend({ kind: z.literal("goal") }),
]);

export const answer = z.strictObject({
  key: word.describe("The question's key"),
  option: word.optional().describe("An option's id"),
  text: word.optional().describe("Free text, where the question takes it"),
});

export const resume = z.strictObject({
  retry: flag.describe("Give a failed change another go"),
  lane: z.enum(["light", "full"]).optional(),
  budget: word.optional().describe("Raises its budget, such as usd=80"),
  now: flag.describe("Try now, and do not wait for a usage limit to pass"),
  reloadConfig: flag.describe("Take checks, set-up, hooks and limits from the config as it is now"),
  check: word.optional().describe("Replaces the command that proves it"),
  setup: word.optional().describe("Replaces the command that sets a checkout up"),
  force: flag.describe("Go on past an unclear intake, or a check that cannot judge the base"),
  verify: z
    .array(word)
    .min(1)
    .optional()
    .describe("Replaces a loop's command. Each is ROW=CMD if it has several"),
});

export const steer = z.strictObject({
  text: word,
  step: word.optional().describe("Which of a workflow's steps, if several are under way"),
  standing: flag.describe("For a loop: it holds until the loop ends"),
});

export const accept = z.strictObject({ commit });

export const merge = z.strictObject({
  commit,
  method,
  allowUnchecked,
  accept: flag.describe("Also accept the findings that hold its proof now"),
});

export const revise = z.strictObject({ text: text.describe("What to put right") });

export const reject = z.strictObject({ text: text.optional().describe("Why") });

const forge = word.describe("The `forge.mark` that you looked at. Any other is refused");

export const push = z.strictObject({ forge });

export const carryOn = z.strictObject({ local: flag.describe("Finish on the local branch") });

export const finish = z.strictObject({ stage: z.enum(["review-pr"]) });

export const inRepo = z.strictObject({ repo: repo.optional() });

export const lesson = inRepo.extend({ lesson: word.describe("Its id, or the start of one") });

export const lessonAdd = inRepo.extend({ text: word.describe("The rule, in one sentence") });

export const pushPermission = inRepo.extend({ forge, allowed: z.boolean() });

export const trustShow = inRepo.extend({
  path: word.optional().describe("A workflow, a loop file or a project type, if not the config"),
  commit: word.optional().describe("Read the agents' settings from this commit"),
  inputs: z.array(word).optional().describe("A workflow's inputs, each NAME=VALUE"),
});

export const trustApprove = trustShow.extend({
  marks: z.array(word).min(1).describe("The `mark` of each file that the person read"),
});

export const setting = inRepo.extend({
  key: word,
  value: word.describe("As it would be typed in a terminal"),
  user: flag.describe("In the person's own config"),
});

const queue = word.optional().describe("An earlier queue's id");

export const schedule = z.strictObject({ name: word });

export const scheduleAdd = change
  .pick({ repo: true, agent: true, base: true, check: true, lane: true, local: true })
  .extend({
    name: word,
    text: text.describe("What to change, each time"),
    cron: word.describe("Minute, hour, day, month and weekday, such as 0 3 * * mon"),
    timeZone: word.optional().describe("Such as Europe/Berlin. The default is the server's"),
  });

export const queueGet = z.strictObject({ queue });

export const queueAdd = z.strictObject({
  texts: z.array(text).min(1).max(100).describe("A request for each change, in order"),
  after: z.array(word).optional().describe("The ids of changes that these build on"),
  ...changeTerms,
});

export const queueStart = z.strictObject({
  changes: z
    .array(word)
    .optional()
    .describe("The ids of the entries that you looked at. Any other waits for another start"),
  mode: z
    .enum(["cherry-pick-ladder", "merge-auto", "stacked-prs"])
    .optional()
    .describe("Leave it out unless one was asked for. merge-auto merges without asking again"),
  order: z.enum(["given", "confidence", "hybrid"]).optional(),
  parallel: count(1000).describe("Run so many at once, and do not chain them"),
  at: word.optional().describe("Run only intakes before it, such as 23:00 or 2h. Or now"),
  quota: count(100).describe(
    "Begin none while this percentage of an agent's limit is used. 100 is no quota",
  ),
  deadline: word.optional().describe("Begin none after it, such as 07:00 or 8h"),
  rehearse: flag.describe("False skips the trial of signing and pushing"),
  method,
  allowUnchecked,
});

export const queueMerge = z.strictObject({
  queue,
  commits: z
    .record(word, commit.nullable())
    .refine((it) => Object.keys(it).length > 0, "must name at least one change")
    .describe("The changes to land: for each one's id, the `change.commit` that you looked at"),
  method,
  allowUnchecked,
});

export const queueSkip = z.strictObject({ change: word.describe("Its id"), queue });

export const queueStop = z.strictObject({ queue, now: flag.describe("End what is under way too") });

const socket = word
  .nullable()
  .optional()
  .describe("A fleet's `socket`. The default is the server's own tmux, or else the only fleet");

const pane = word.describe("Its id, such as %3, or its change");

export const fleet = z.strictObject({ socket });

export const paneAnswer = fleet.extend({
  pane,
  mark: word.describe("The question's mark"),
  answer: word.describe("An option's label or number, or a line of text if it has no options"),
});

export const paneSend = fleet.extend({
  pane,
  text: word,
  force: flag.describe("Send it although the agent is not idle"),
});

export const paneEnrol = fleet.extend({
  pane,
  autoAnswer: flag.describe("Let the operator answer its routine questions"),
});

export const watch = fleet.extend({ name: word });

export const watchUpdate = watch.extend({
  query: z.record(word, text).optional().describe('Such as {"label": "bug"}'),
  repo: word.optional().describe("Where its changes are made"),
  stopStage: z.enum(["intake", "apply", "review", "hydrate", "ship", "review-pr"]).optional(),
  instructions: word.optional().describe("Which items to take, in words"),
  limit: count(100).describe("How many of its changes may be under way at once"),
  enabled: flag,
});

export const watchAdd = watchUpdate.extend({
  source: z.enum(["linear", "slack", "github", "gitlab"]),
});

export const noteAdd = fleet.extend({
  text: word,
  kind: z.enum(["dependency_wait", "phase_plan", "coordination", "correction"]).optional(),
  refs: z.array(word).optional().describe("For a dependency_wait, the changes whose merges end it"),
});

export const note = fleet.extend({ note: word.describe("Its id") });
export { reviewFileQuery, reviewQuery } from "./review.ts";
