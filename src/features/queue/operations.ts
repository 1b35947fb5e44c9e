import type { z } from "zod";
import type { App } from "../../app/app.ts";
import { carry } from "../../app/background/start.ts";
import type { RunBrief } from "../../app/run-view.ts";
import { findRun, untilReleased } from "../../app/runs.ts";
import { briefOf } from "../../app/views/brief.ts";
import { type Standing, viewStanding } from "../../app/views/standing.ts";
import * as replies from "../../client/replies.ts";
import * as requests from "../../client/requests.ts";
import { needsRunner } from "../../kernel/engine.ts";
import { errorCode, InputError } from "../../kernel/errors.ts";
import { some } from "../../kernel/text.ts";
import type { Question } from "../../kernel/waits.ts";
import { at, operation } from "../../server/operation.ts";
import { requireCommit } from "../change/verdicts.ts";
import { addToQueue } from "./add.ts";
import { findQueue, openQueue } from "./find.ts";
import type { QueueCommand } from "./machine/commands.ts";
import { startQuestion } from "./machine/questions.ts";
import { entryOf, type Mode, type Plan, type QueueState, startable } from "./machine/state.ts";
import { planFor } from "./plan.ts";
import { queueState } from "./record.ts";
import { rehearseEntries } from "./rehearse.ts";
import { landingOrder, orderStop, skipEntry } from "./steer.ts";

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

async function planned(
  app: App,
  { changes, ...flags }: z.output<typeof requests.queueStart>,
): Promise<{ id: string; state: QueueState; plan: Plan; listed: string[] }> {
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

/** A queue does not hear of a revision, so each change is asked where it stands. */
async function landingOfSeen(
  app: App,
  { queue, commits, ...flags }: z.output<typeof requests.queueMerge>,
): ReturnType<typeof landingOrder> {
  const seen: Record<string, string> = {};
  for (const [prefix, commit] of Object.entries(commits)) {
    const id = await findRun(app, prefix);
    await requireCommit(app, id, commit);
    if (commit) seen[id] = commit;
  }
  return landingOrder(app, queue, { ...flags, only: Object.keys(commits), seen, confirmed: true });
}

const inWords = ({ reason, details }: Question): string => [reason.message, ...details].join("\n");

/** What a command sets going in a queue that nobody runs would otherwise stay undone. */
async function carryIfDue(app: App, id: string): Promise<void> {
  if (needsRunner(await app.engine.view(id))) await carry(app, id);
}

export const OPERATIONS = [
  operation({
    name: "get_queue",
    route: "GET /queue",
    summary: "The open queue, or else the latest, with its changes",
    input: requests.nothing,
    output: replies.Queue,
    async run({ app }) {
      try {
        return await shown(app, await findQueue(app));
      } catch (error) {
        if (errorCode(error) !== "no_queue") throw error;
        return { queue: null, changes: [], defaultMode: await defaultMode(app, null) };
      }
    },
  }),
  operation({
    name: "add_to_queue",
    route: "POST /queue/add",
    summary: "Put changes of one repository on the queue. They run once the queue has been started",
    input: requests.queueAdd,
    output: replies.Added,
    async caution({ app }) {
      const open = await openQueue(app);
      const state = open && queueState(await app.engine.view(open.id));
      return state?.confirmed && state.plan?.mode === "merge-auto"
        ? "The open queue is in merge-auto, so these would be merged as they complete."
        : null;
    },
    async run({ app }, { repo, after = [], ...addition }) {
      const { queue, ids } = await addToQueue(at(app, repo), { ...addition, after });
      await carryIfDue(app, queue);
      return { ids, ...(await shown(app, queue)) };
    },
  }),
  operation({
    name: "start_queue",
    route: "POST /queue/start",
    summary: "Run the queue. For stacked pull requests, give the mode stacked-prs",
    input: requests.queueStart,
    output: replies.Queue,
    destructive: true,
    async caution({ app }, flags) {
      const { state, plan, listed } = await planned(app, flags);
      return inWords(startQuestion(state, plan, listed));
    },
    async run({ app }, { rehearse = true, ...flags }) {
      const { id, state, plan, listed } = await planned(app, flags);
      if (rehearse) await rehearseEntries(app, state);
      const command: QueueCommand = { type: "start", plan, listed, confirmed: true, wakes: true };
      await app.engine.send(id, command);
      await carry(app, id);
      return shown(app, id);
    },
  }),
  operation({
    name: "skip_queued_change",
    route: "POST /queue/skip",
    summary: "Leave one change out of the queue. Its work is kept, and it can be added again",
    input: requests.queueSkip,
    output: replies.Queue,
    async run({ app }, { change }) {
      const { id } = await skipEntry(app, change);
      await carryIfDue(app, id);
      return shown(app, id);
    },
  }),
  operation({
    name: "stop_queue",
    route: "POST /queue/stop",
    summary: "End the queue, once what is under way has finished or at once",
    input: requests.queueStop,
    output: replies.Queue,
    destructive: true,
    caution: async ({ app }, { now }) =>
      `This ends the queue ${await findQueue(app)} ${now ? "at once" : "once what is under way has finished"}. Changes that have not begun will not run.`,
    async run({ app }, { now = false }) {
      const id = await findQueue(app);
      if (await orderStop(app, id, now)) await untilReleased(app, id);
      await carry(app, id);
      return shown(app, id);
    },
  }),
  operation({
    name: "merge_queue",
    route: "POST /queue/merge",
    summary: "Merge shipped changes of the queue, in its order",
    input: requests.queueMerge,
    output: replies.Queue,
    destructive: true,
    async caution({ app }, request) {
      const { id, command } = await landingOfSeen(app, request);
      const lines = (await shown(app, id)).changes
        .filter((it) => command.only?.includes(it.id) && !it.change?.merged)
        .map((it) => `${it.id}  ${it.title} (${it.change?.proof?.verdict ?? "no proof"})`);
      return ["This merges these changes, in this order, and cannot be undone:", ...lines].join(
        "\n",
      );
    },
    async run({ app }, request) {
      const { id, command } = await landingOfSeen(app, request);
      await app.engine.send(id, command);
      await carry(app, id);
      return shown(app, id);
    },
  }),
];
