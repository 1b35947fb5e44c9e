import type { App } from "../../app/app.ts";
import { InputError } from "../../kernel/errors.ts";
import type { AgentState } from "../../steps/pane-prompt.ts";
import { fleetState, type Socket, tellFleet, untilFleet } from "./fleet.ts";
import { lookAround } from "./look.ts";
import { lookSpec } from "./machine/owed.ts";
import { type Delta, type FleetState, hasJob } from "./machine/state.ts";
import { seenAfter } from "./machine/tick.ts";
import { type FleetView, fleetView, type PaneView, type WatchView } from "./view.ts";

const FULL_EVERY = 10;

/** One tick. It has `fleet` or `fleetSummary`, and never both. */
export interface TickView {
  readonly tick: number;
  readonly at: string;
  readonly deltas: readonly Delta[];
  /** The panes that were swept for questions: the waiting, then the idle. */
  readonly candidates: readonly Pick<PaneView, "pane" | "change" | "agent" | "idleMs">[];
  readonly fleet?: readonly PaneView[];
  readonly fleetSummary?: Readonly<Record<AgentState | "tracked" | "unknown", number>>;
  /** On a quiet tick, only those with news. */
  readonly watches: readonly WatchView[];
  /** Panes and watches together. */
  readonly tracked: number;
  readonly nextTickAt: string | null;
}

export function tickView(state: FleetState, quiet: boolean): TickView {
  const { count, at, deltas } = state.tick;
  const { panes, watches, nextTickAt } = fleetView(state, Math.max(at, Date.now()));
  const inState = (wanted: AgentState | null): PaneView[] =>
    panes.filter((it) => it.agent === wanted);
  const [waiting, idle, active, unknown] = [
    inState("waiting"),
    inState("idle"),
    inState("active"),
    inState(null),
  ];
  const isBrief = quiet && deltas.length === 0 && count % FULL_EVERY !== 0;
  const counts = {
    waiting: waiting.length,
    idle: idle.length,
    active: active.length,
    unknown: unknown.length,
  };
  return {
    ...{ tick: count, at: new Date(at).toISOString(), deltas },
    candidates: [...waiting, ...idle].map(({ pane, change, agent, idleMs }) => ({
      pane,
      change,
      agent,
      idleMs,
    })),
    ...(isBrief ? { fleetSummary: { tracked: panes.length, ...counts } } : { fleet: panes }),
    watches: watches.filter(({ error, waiting }) => !isBrief || error !== null || waiting > 0),
    ...{ tracked: panes.length + watches.length, nextTickAt },
  };
}

/** Has the fleet tick now, and waits for the answers and the polls that follow from it. */
export async function tick(
  app: App,
  socket: Socket,
  flags: { quiet?: boolean; diff?: boolean },
): Promise<TickView> {
  const { quiet = false, diff = true } = flags;
  if (quiet && !diff)
    throw new InputError("usage", "A quiet tick needs the diff. Ask for one or the other.");
  const before = (await fleetState(app, socket)).tick.count;
  await tellFleet(app, socket, { type: diff ? "tick" : "poll" });
  const state = await untilFleet(
    app,
    socket,
    (it) =>
      it.tick.count > before &&
      !hasJob(it, (job) => job.do !== "judge" && job.do !== "notify") &&
      it,
  );
  return tickView(state, quiet);
}

/** The fleet with its panes as they are this moment. It stores nothing, and answers nothing. */
export async function viewNow(app: App, socket: Socket): Promise<FleetView> {
  const state = await fleetState(app, socket);
  const { sightings, settings } = await lookAround(app, lookSpec(state));
  const entries = Object.values(state.entries).map((entry) => {
    const sighting = sightings.find(({ pane }) => pane === entry.pane);
    if (!sighting) return entry;
    const seen = seenAfter(entry, sighting, Date.now());
    if (sighting.fate) return { ...entry, seen, asking: null };
    const { session, prompt } = sighting;
    const unmet = prompt && { prompt, status: "escalated" as const, why: null, since: seen.since };
    return {
      ...entry,
      seen,
      session,
      asking: entry.asking?.prompt.mark === prompt?.mark ? entry.asking : unmet,
    };
  });
  return fleetView({
    ...state,
    settings,
    entries: Object.fromEntries(entries.map((it) => [it.pane, it])),
  });
}
