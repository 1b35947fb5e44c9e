import type { App } from "../../../app/app.ts";
import { idFor } from "../../../app/site.ts";
import type { HandlerOf } from "../../../kernel/effect.ts";
import { invariant } from "../../../kernel/errors.ts";
import { prepareStart, type Start, storeChange } from "../../change/start.ts";
import { joinQueue } from "../../queue/add.ts";
import { queues } from "../../queue/find.ts";
import { ancestry, asParents } from "../../queue/parents.ts";
import { entriesOf } from "../../queue/record.ts";
import type { enqueue } from "../machine/contracts.ts";

/** Each change takes its id from the goal and its key, so a crash makes none twice. */
export function enqueueHandler(app: App): HandlerOf<typeof enqueue> {
  return {
    async perform({ title, request, plan, terms, named }, context) {
      const idOf = (key: string): string => idFor(app.home, `${context.run}/${key}`);
      const ids = Object.fromEntries(plan.changes.map(({ key }) => [key, idOf(key)]));
      const all = Object.values(ids);
      const holder = (await queues(app)).find((it) =>
        entriesOf(it).some(({ id }) => all.includes(id)),
      );
      if (holder) return { queue: holder.id, ids };

      // Whatever a repository refuses, it refuses before any change is made.
      const starts = new Map<string, Start>();
      for (const cwd of new Set(plan.changes.map(({ repo }) => repo))) {
        // What was said for the repositories that were named is no word on any other.
        const { agent, model, effort, lane, local } = terms;
        const flags = named.includes(cwd) ? terms : { agent, model, effort, lane, local };
        starts.set(cwd, await prepareStart({ ...app, cwd }, flags));
      }
      const outline = plan.changes.map((it) => `- ${it.title}`).join("\n");
      const goal = { run: context.run, request, plan: await app.world.blobs.put(outline) };
      for (const change of plan.changes) {
        const [id, start] = [idOf(change.key), starts.get(change.repo)];
        invariant(start, "each repository is prepared");
        if ((await app.engine.list({ idPrefix: id })).length > 0) continue;
        const ahead = await ancestry(app, change.after.map(idOf));
        const follows = asParents(ahead, start.location.gitDir);
        const flags = { ...start.flags, queued: true, follows, goal };
        const text = await app.world.blobs.get(change.request);
        await storeChange(app, { ...start, id, flags }, { text, title: change.title });
        context.faultPoint("goal.change_stored");
      }
      const entries = plan.changes.map((it) => ({
        ...{ id: idOf(it.key), title: it.title, repo: it.repo },
        after: it.after.map(idOf),
      }));
      const queue = await joinQueue(app, entries, {
        goal: { id: context.run, title, entries: all },
      });
      context.faultPoint("goal.queued");
      return { queue: queue.id, ids };
    },
  };
}
