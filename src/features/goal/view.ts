import type { App } from "../../app/app.ts";
import type { GraphView, KindView } from "../../app/kind.ts";
import type { RunRecord } from "../../kernel/engine.ts";
import { excerpt, lastPart } from "../../kernel/text.ts";
import { usualOffers } from "../../steps/actions.ts";
import { isApproved } from "../change/machine/merge.ts";
import { changeState } from "../change/record.ts";
import { asItStands } from "../queue/entries.ts";
import type { EntryFacts } from "../queue/machine/outline.ts";
import { entriesOf } from "../queue/record.ts";
import { standingOf } from "../queue/standing.ts";
import type { GoalState } from "./machine/state.ts";
import { goalState } from "./record.ts";

const MAX_NOTE_CHARS = 4000;

export const view: KindView<App> = {
  graph,

  offers: (_app, { summary }, situation, { goal }) => ({
    ...usualOffers(situation),
    ...(goal?.stage === "queued" && {
      resume: goal.changes.every(
        ({ state }) => !["new", "ready", "running"].includes(state ?? ""),
      ) && { type: "resume" },
    }),
    retry: (summary.status === "failed" || Boolean(goal?.outdated)) && {
      type: "resume",
      retry: true,
    },
  }),

  workspace(record) {
    const { workspace } = goalState(record);
    return workspace && { site: workspace, snapshot: workspace.snapshot };
  },

  blobs: (record) => ({ goal: goalState(record).params.request }),

  async amend(app, run) {
    if (!run.goal) return run;
    const state = goalState(await app.engine.view(run.id));
    const entries = await entriesNow(app, state);
    const changes = run.goal.changes.map(async (it, index) => {
      const blob = state.plan?.changes[index]?.request;
      const entry = entries.find(({ id }) => id === it.id);
      return {
        ...it,
        ...(blob && { request: await app.world.blobs.get(blob) }),
        ...(entry && { state: entry.state }),
      };
    });
    const outdated = run.goal.stage === "checked" ? await movedOn(app, state, entries) : [];
    const note =
      state.note && excerpt(await app.world.blobs.get(state.note), MAX_NOTE_CHARS).trim();
    const goal = { ...run.goal, changes: await Promise.all(changes), ...(note && { note }) };
    return { ...run, goal: { ...goal, ...(outdated.length > 0 && { outdated }) } };
  },
};

async function entriesNow(app: App, { queued }: GoalState): Promise<EntryFacts[]> {
  const [queue] = queued ? await app.engine.list({ idPrefix: queued.queue }) : [];
  const ids = new Set(Object.values(queued?.ids ?? {}));
  const own = queue ? entriesOf(queue).filter(({ id }) => ids.has(id)) : [];
  return Promise.all(own.map((it) => asItStands(app, it)));
}

/** The changes that were revised, left out or taken back since the check. A clean rebase is no news. */
async function movedOn(
  { engine }: App,
  { together }: GoalState,
  entries: readonly EntryFacts[],
): Promise<string[]> {
  const moved: string[] = [];
  for (const { id, state } of entries) {
    const checked = together?.commits[id];
    const [wasIn, isIn] = [checked !== undefined, state !== "skipped"];
    const record = await engine.view(id);
    const isSame = checked ? isApproved(changeState(record), checked) : !standingOf(record).work;
    if (wasIn !== isIn || (isIn && !isSame)) moved.push(id);
  }
  return moved;
}

/** The plan. How far each change has come is the queue's to draw. */
function graph(record: RunRecord): GraphView {
  const { plan, queued, together } = goalState(record);
  const changes = plan?.changes ?? [];
  const isIn = (key: string): boolean =>
    Object.hasOwn(together?.commits ?? {}, queued?.ids[key] ?? "");
  return {
    nodes: changes.map(({ key, title, repo }) => ({
      ...{ id: key, label: title, detail: `${lastPart(repo)} · ${key}`, visits: 0 },
      state: together ? (isIn(key) ? "done" : "skipped") : "pending",
      ...(queued && { run: queued.ids[key] }),
    })),
    edges: changes.flatMap(({ key, after }) =>
      after.map((from) => ({ from, to: key, label: "", taken: isIn(key) })),
    ),
  };
}
