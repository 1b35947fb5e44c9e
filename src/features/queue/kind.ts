import { hasEnded } from "../../kernel/run.ts";
import type { Feature } from "../feature.ts";
import { addQueueCommands } from "./cli/commands.ts";
import type { QueueFacts, QueueOutline } from "./machine/outline.ts";
import { entriesOf, QUEUE, quotaNews, toLand } from "./record.ts";

declare module "../../app/run-view.ts" {
  interface KindFacts {
    queue: QueueFacts;
  }
}

export const queue: Feature = {
  name: QUEUE,

  describe: (listing) => ({
    facts: listing.summary.queue,
    members: entriesOf(listing).map(({ id }) => id),
  }),

  /** Its changes speak for themselves, unless some never began, or several have shipped and are still to land. */
  section(listing, { usual, isRecent, isLive }) {
    const { status, reason } = listing.summary;
    if (!hasEnded(status) && reason?.code !== "entries_waiting") return usual;
    if (!isRecent) return null;
    const entries = entriesOf(listing);
    if (status === "failed" && entries.some(({ state }) => state === "ready")) return "failed";
    return toLand(entries, isLive).length > 1 ? "ready" : null;
  },

  async remarks(_app, listings, sinceMs) {
    return listings
      .filter(({ summary, updatedAt }) => !hasEnded(summary.status) || updatedAt >= sinceMs)
      .flatMap(({ id, summary }) => {
        const quota = (summary as Partial<QueueOutline>).queue?.quota;
        const news = quotaNews(quota, summary.reason);
        return [...(news ? [news] : []), ...(quota?.unguarded ?? [])].map((message) => ({
          about: id,
          message,
        }));
      });
  },

  /** It has stopped for that change, and would otherwise never hear that it has moved on. */
  afterOther(listing, other) {
    const isParked = entriesOf(listing).some(({ id, state }) => id === other && state === "parked");
    return listing.summary.reason?.code === "entries_waiting" && isParked ? { type: "look" } : null;
  },

  machine: async () => (await import("./machine/machine.ts")).queueMachine,
  handlers: async (app) => (await import("./handlers.ts")).queueHandlers(app),
  onWorkers: async () => (await import("./handlers.ts")).onWorkers,
  view: async () => (await import("./view.ts")).view,
  control: async () => (await import("./control.ts")).control,
  terminal: async () => (await import("./cli/terminal.ts")).terminal,
  operations: async () => (await import("./operations.ts")).OPERATIONS,
  commands: addQueueCommands,
};
