import type { App } from "../../app/app.ts";
import { carry } from "../../app/background/start.ts";
import type { RunBrief } from "../../app/run-view.ts";
import { findRun, untilReleased } from "../../app/runs.ts";
import { briefOf } from "../../app/views/brief.ts";
import { type Standing, viewStanding } from "../../app/views/standing.ts";
import { needsRunner } from "../../kernel/engine.ts";
import { errorCode, InputError } from "../../kernel/errors.ts";
import { some } from "../../kernel/text.ts";
import type { Question } from "../../kernel/waits.ts";
import { type Acted, deliver } from "../../operations/acting.ts";
import { at, operation, plainOperation } from "../../operations/operation.ts";
import { type Addition, addToQueue } from "./add.ts";
import { isSettled } from "./entries.ts";
import { findQueue, openQueue, queueToSteer } from "./find.ts";
import type { QueueCommand } from "./machine/commands.ts";
import { startQuestion } from "./machine/questions.ts";
import { entryOf, type Mode, type Plan, type QueueState, startable } from "./machine/state.ts";
import { type PlanFlags, planFor } from "./plan.ts";
import { quotaTerms } from "./quota.ts";
import { queueState } from "./record.ts";
import { rehearseEntries } from "./rehearse.ts";
import { effectsOfSkip, findEntry, type OfEntry, skipEntry, unskipEntry } from "./skip.ts";
import { landingOrder, orderStop } from "./steer.ts";

/** Null if the config cannot be read, which a start then says. */
const defaultMode = (app: App, earlier: Plan | null): Promise<Mode | null> =>
  planFor(app, {}, earlier).then(
    ({ mode }) => mode,
    () => null,
  );

async function shown(
  app: App,
  id: string,
): Promise<{ queue: Standing; changes: RunBrief[]; defaultMode: Mode | null }> {
  const { confirmed, plan } = queueState(await app.engine.view(id));
  const queue = await viewStanding(app, id);
  const listings = await Promise.all(
    queue.children.map((idPrefix) => app.engine.list({ idPrefix })),
  );
  return {
    queue,
    changes: listings.flat().map((listing) => briefOf(app, listing)),
    defaultMode: await defaultMode(app, confirmed ? plan : null),
  };
}

async function carriedOn(app: App, acted: Acted): ReturnType<typeof shown> {
  await carry(app, await deliver(app, acted));
  return shown(app, acted.id);
}

/** What a command sets going in a queue that nobody runs would otherwise stay undone. */
async function carriedIfDue(app: App, id: string): ReturnType<typeof shown> {
  if (needsRunner(await app.engine.view(id))) await carry(app, id);
  return shown(app, id);
}

interface Planned {
  readonly id: string;
  readonly state: QueueState;
  readonly plan: Plan;
  readonly listed: string[];
}

interface Start extends PlanFlags {
  /** The entries that the person looked at, if not all that are there now. */
  readonly changes?: readonly string[] | undefined;
  readonly rehearse?: boolean | undefined;
  /** It is told what would run, before the rehearsal takes its time. */
  announce?(planned: Planned): Promise<void>;
}

async function planned(app: App, { changes, ...flags }: Start): Promise<Planned> {
  const id = await findQueue(app);
  const state = queueState(await app.engine.view(id));
  const plan = await planFor(app, flags, state.confirmed ? state.plan : null);
  const named = changes && (await Promise.all(changes.map((prefix) => findRun(app, prefix))));
  const strays = (named ?? []).filter((change) => !entryOf(state, change));
  if (strays.length > 0) {
    const message = `${some(strays)} is not in the queue ${id}, so nothing was started. Look at the queue again first.`;
    throw new InputError("unknown_entry", message);
  }
  return { id, state, plan, listed: named ?? startable(state) };
}

const inWords = ({ reason, details }: Question): string => [reason.message, ...details].join("\n");

export const GET_QUEUE = operation({
  name: "get_queue",
  route: "GET /queue",
  forAgents: true,
  summary: "The open queue, or else the latest, or the one that is named, with its changes",
  input: ({ requests }) => requests.queueGet,
  output: ({ replies }) => replies.Queue,
  run: (app, { queue }: { queue?: string }) => findQueue(app, queue),
  async reply({ app, perform }, request) {
    try {
      return await shown(app, await perform(request));
    } catch (error) {
      if (errorCode(error) !== "no_queue") throw error;
      return { queue: null, changes: [], defaultMode: await defaultMode(app, null) };
    }
  },
});

export const ADD_TO_QUEUE = operation({
  name: "add_to_queue",
  route: "POST /queue/add",
  summary: "Put changes of one repository on the queue. They run once the queue has been started",
  input: ({ requests }) => requests.queueAdd,
  output: ({ replies }) => replies.Added,
  async caution(app) {
    const open = await openQueue(app);
    const state = open && queueState(await app.engine.view(open.id));
    return state?.confirmed && state.plan?.mode === "merge-auto"
      ? "The open queue is in merge-auto, so these would be merged as they complete."
      : null;
  },
  run: (
    app,
    {
      repo,
      after = [],
      ...addition
    }: Omit<Addition, "after"> & { repo?: string; after?: string[] },
  ) => addToQueue(at(app, repo), { ...addition, after }),
  async reply({ app, perform }, request) {
    const { queue, ids } = await perform(request);
    return { ids, ...(await carriedIfDue(app, queue)) };
  },
});

export const START_QUEUE = operation({
  name: "start_queue",
  route: "POST /queue/start",
  summary: "Run the queue. For stacked pull requests, give the mode stacked-prs",
  input: ({ requests }) => requests.queueStart,
  output: ({ replies }) => replies.Queue,
  destructive: true,
  async caution(app, flags) {
    const { state, plan, listed } = await planned(app, flags);
    return inWords(startQuestion(state, plan, listed));
  },
  async run(app, { rehearse = true, announce, ...flags }: Start) {
    const found = await planned(app, flags);
    const { id, state, plan, listed } = found;
    await announce?.(found);
    const rehearsed = rehearse ? await rehearseEntries(app, state, plan) : null;
    const command = {
      type: "start",
      plan,
      listed,
      confirmed: true,
      wakes: true,
    } satisfies QueueCommand;
    return { id, command, state, rehearsed };
  },
  async reply({ app, perform }, request) {
    const { id, command, state, rehearsed } = await perform(request);
    const found = [
      ...(rehearsed?.map(({ message }) => message) ?? []),
      ...(await quotaTerms(app, state, command.plan)),
    ];
    const order: QueueCommand = { ...command, found };
    return carriedOn(app, { id, command: order });
  },
});

export const SKIP_QUEUED_CHANGE = operation({
  name: "skip_queued_change",
  route: "POST /queue/skip",
  summary: "Leave one change out of the queue. Its work is kept, and the skip can be undone",
  input: ({ requests }) => requests.queueSkip,
  output: ({ replies }) => replies.Queue,
  run: (app, entry: OfEntry) => skipEntry(app, entry),
  reply: async ({ app, perform }, request) => carriedIfDue(app, (await perform(request)).id),
});

const PREVIEW_SKIP = plainOperation({
  name: "preview_skip",
  route: "POST /queue/skip/preview",
  tool: false,
  summary: "Say what skipping a change would do to it and to the others. It changes nothing",
  input: ({ requests }) => requests.queueSkip,
  output: ({ replies }) => replies.Affected,
  run: async (app, entry) => ({ effects: await effectsOfSkip(app, await findEntry(app, entry)) }),
});

export const UNSKIP_QUEUED_CHANGE = operation({
  name: "unskip_queued_change",
  route: "POST /queue/unskip",
  summary: "Take a skipped change back, in its old place in the queue",
  input: ({ requests }) => requests.queueSkip,
  output: ({ replies }) => replies.Queue,
  async caution(app, entry) {
    const { confirmed, plan } = queueState(await app.engine.view((await findEntry(app, entry)).id));
    return confirmed && plan?.mode === "merge-auto"
      ? "Its queue is in merge-auto, so it would be merged as it completes."
      : null;
  },
  run: (app, entry: OfEntry) => unskipEntry(app, entry),
  reply: async ({ app, perform }, request) => carriedIfDue(app, (await perform(request)).id),
});

export const STOP_QUEUE = operation({
  name: "stop_queue",
  route: "POST /queue/stop",
  summary: "End the queue, once what is under way has finished or at once",
  input: ({ requests }) => requests.queueStop,
  output: ({ replies }) => replies.Queue,
  destructive: true,
  caution: async (app, { queue, now }) =>
    `This ends the queue ${await findQueue(app, queue)} ${now ? "at once" : "once what is under way has finished"}. Changes that have not begun will not run.`,
  async run(app, { queue, now = false }: { queue?: string; now?: boolean }) {
    const id = await queueToSteer(app, queue);
    const wasAttended = (await app.engine.view(id)).ownerPid !== null;
    const isOver = await orderStop(app, id, now);
    if (isOver) await untilReleased(app, id);
    // It has merges to call off, for which it needs a process.
    return { id, isOver, needsProcess: isOver && !wasAttended };
  },
  // A request means the queue that `get_queue` gives.
  reply: async ({ app, perform }, { queue, now }) =>
    carriedOn(app, await perform({ queue: await findQueue(app, queue), now })),
});

export const MERGE_QUEUE = operation({
  name: "merge_queue",
  route: "POST /queue/merge",
  summary: "Merge shipped changes of the queue, in its order",
  input: ({ requests }) => requests.queueMerge,
  output: ({ replies }) => replies.Queue,
  destructive: true,
  async caution(app, request) {
    const { id, command } = await landingOrder(app, { ...request, confirmed: true });
    const { queue, changes } = await shown(app, id);
    const settled = queue.queue?.entries.filter(isSettled).map((it) => it.id);
    const lines = changes
      .filter((it) => command.only?.includes(it.id) && !settled?.includes(it.id))
      .map((it) => `${it.id}  ${it.title} (${it.change?.proof?.verdict ?? "no proof"})`);
    return ["This merges these changes, in this order, and cannot be undone:", ...lines].join("\n");
  },
  run: landingOrder,
  reply: async ({ app, perform }, request) =>
    carriedOn(app, await perform({ ...request, confirmed: true })),
});

export const OPERATIONS = [
  GET_QUEUE,
  ADD_TO_QUEUE,
  START_QUEUE,
  SKIP_QUEUED_CHANGE,
  PREVIEW_SKIP,
  UNSKIP_QUEUED_CHANGE,
  STOP_QUEUE,
  MERGE_QUEUE,
];
