import { setTimeout as sleep } from "node:timers/promises";
import { sendersFor } from "../../adapters/notify/notify.ts";
import { hasExited } from "../../adapters/tmux/liveness.ts";
import { forbiddenBy } from "../../adapters/tmux/never-approve.ts";
import { capturePanes, hookedState, listPanes, type Pane } from "../../adapters/tmux/panes.ts";
import { type Reading, readScreen, unreadPrompt } from "../../adapters/tmux/screen.ts";
import { agentState } from "../../adapters/tmux/state.ts";
import { Tmux } from "../../adapters/tmux/tmux.ts";
import type { App } from "../../app/app.ts";
import { loadConfig } from "../../app/config/load.ts";
import type { Config } from "../../app/config/schema.ts";
import { needsRunner } from "../../kernel/engine.ts";
import { hasEnded, isUnderWay, type Summary } from "../../kernel/run.ts";
import type { AgentState, Prompt } from "../../steps/pane-prompt.ts";
import type { Look, LookSpec, PaneReport } from "./machine/contracts.ts";
import type { Enrolment, PaneLoss } from "./machine/state.ts";
import { Survey } from "./survey.ts";

/** A hook rings before its dialog is drawn. */
const DRAWING_MS = 3000;
const REDRAW_POLL_MS = 80;

interface LookContext {
  readonly app: App;
  readonly spec: LookSpec;
  readonly config: Config;
  readonly survey: Survey;
}

/** One listing and one batch of captures, however many panes there are. It changes nothing. */
export async function lookAround(app: App, spec: LookSpec): Promise<Look> {
  const { socket, entries, followed } = spec;
  const config = await loadConfig(app.env, null);
  const survey = new Survey(app, config);
  const tmux = socket && entries.length + followed.length > 0 ? new Tmux(socket, app.env) : null;
  const panes = new Map((tmux ? await listPanes(tmux) : []).map((pane) => [pane.id, pane]));
  const isNewWorker = ({ id, role, run }: Pane): boolean =>
    role === "worker" && followed.includes(run) && !entries.some(({ pane }) => pane === id);
  const workers = await Promise.all(
    [...panes.values()].filter(isNewWorker).map((pane) => survey.enrolment(pane)),
  );
  const all = [...entries, ...workers];
  const live = all.flatMap(({ pane, birth, role }) => {
    const found = panes.get(pane);
    return found?.birth === birth && role !== "host" ? found : [];
  });
  const readings = tmux ? await readPanes(tmux, live) : new Map<string, Reading>();
  const scene = { app, spec, config, survey };
  const sightings = all.map((it) => sight(scene, it, panes.get(it.pane), readings.get(it.pane)));
  const { tick, fast_tick, stuck_after } = config.operator;
  const isSilent = Object.keys(sendersFor(config.notify ?? {}, app.env)).length === 0;
  return {
    settings: {
      tickMs: tick,
      fastTickMs: fast_tick,
      stuckMs: stuck_after,
      ...(isSilent && { isSilent }),
    },
    sightings: await Promise.all(sightings),
    workers,
    changes: await changesOf(survey, spec),
  };
}

export async function readPanes(tmux: Tmux, panes: readonly Pane[]): Promise<Map<string, Reading>> {
  const readings = new Map<string, Reading>();
  const isDrawing = (pane: Pane): boolean => {
    const hook = hookedState(pane);
    const isJustIn = hook?.state === "waiting" && Math.abs(Date.now() - hook.at) < DRAWING_MS;
    return isJustIn && !readings.get(pane.id)?.prompt;
  };
  for (let left = panes; left.length > 0; left = left.filter(isDrawing)) {
    if (left !== panes) await sleep(REDRAW_POLL_MS);
    const screens = await capturePanes(
      tmux,
      left.map(({ id }) => id),
    );
    for (const [id, screen] of screens) readings.set(id, readScreen(screen));
  }
  return readings;
}

/** A prompt is stored and sent on, and a command may hold a key. */
export function redacted({ world }: App, prompt: Prompt): Prompt {
  const choices = prompt.choices.map((it) => ({ ...it, label: world.redact(it.label) }));
  return {
    ...prompt,
    summary: world.redact(prompt.summary),
    text: world.redact(prompt.text),
    choices,
  };
}

export function forbiddenIn(
  { operator }: Config,
  text: string,
  root: string | null,
): string | null {
  const list = { also: operator.never_approve ?? [], lifted: operator.may_approve ?? [] };
  return forbiddenBy(text, root, list);
}

async function sight(
  { app, spec, config, survey }: LookContext,
  entry: Enrolment,
  pane: Pane | undefined,
  reading: Reading | undefined,
): Promise<PaneReport> {
  const { birth, role, stopStage } = entry;
  const which = { pane: entry.pane, birth };
  const lost = async (fate: PaneLoss): Promise<PaneReport> => {
    const hosted = role === "host" && entry.change ? await survey.run(entry.change) : undefined;
    if (!hosted) return { ...which, fate };
    const { status, wakesAt } = hosted.summary;
    const goesOn = needsRunner(hosted) || isUnderWay(hosted.summary) || wakesAt !== undefined;
    return { ...which, fate, run: goesOn ? "running" : status };
  };
  if (!pane) return lost("pane_death");
  const { change: hosts, worktree } = await survey.locate(pane);
  if (pane.birth !== birth || (entry.hosts !== null && hosts !== entry.hosts))
    return lost("pane_mismatch");
  const change = entry.change ?? hosts;
  const { progress: _, ...standing } = await survey.standing(change, { stopStage, worktree });
  const alive = { ...which, ...standing, fate: null, session: pane.session, hosts };
  const quiet = { since: null, prompt: null, forbidden: null };
  if (role === "host") {
    // What a run asks is answered through the run, and never by keys.
    const { summary, ownerPid = null } = (await survey.run(pane.run)) ?? {};
    const isLeft = !standing.complete && ownerPid === null && hasExited(pane, ["drover"]);
    return isLeft ? lost("agent_exited") : { ...alive, ...quiet, agent: stateOf(summary) };
  }
  if (hasExited(pane, [...survey.agents, entry.occupant])) return lost("agent_exited");
  if (!reading) return { ...alive, ...quiet, agent: null };

  const hook = hookedState(pane);
  const { agent, prompt } = shownIn(pane, role, reading);
  // Anyone may have written a watch's item, so its agent gets no more than `permissions` gives.
  const isWatched =
    prompt?.kind === "permission" && spec.changes.some((it) => it.change === change);
  const beyond = isWatched ? "more permissions for a watch's change" : null;
  return {
    ...{ ...alive, agent, since: hook?.state === agent ? hook.at : null },
    prompt: prompt && redacted(app, prompt),
    forbidden: prompt && (forbiddenIn(config, prompt.text, worktree) ?? beyond),
  };
}

/** What a pane's agent is doing, and what it asks. */
export function shownIn(
  pane: Pane,
  role: Enrolment["role"],
  reading: Reading,
): { agent: AgentState | null; prompt: Prompt | null } {
  // A worker's run tells of its login.
  const isSignedOut = role === "agent" && reading.signedOut !== null;
  const agent = isSignedOut ? "waiting" : agentState(hookedState(pane), reading, Date.now());
  const isUnread = isSignedOut || reading.state === null;
  const shown = reading.prompt ?? (isUnread ? unreadPrompt(reading) : null);
  return { agent, prompt: agent === "waiting" && !pane.held ? shown : null };
}

function stateOf(summary: Summary | undefined): AgentState {
  if (summary?.status === "running" || summary?.reason?.code === "interrupted") return "active";
  return summary?.status === "waiting" && summary.wakesAt === undefined ? "waiting" : "idle";
}

async function changesOf(survey: Survey, spec: LookSpec): Promise<Look["changes"]> {
  const asked = [...spec.followed.map((change) => ({ change, stopStage: null })), ...spec.changes];
  const changes: Record<string, Look["changes"][string]> = {};
  for (const { change, stopStage } of asked) {
    const summary = (await survey.run(change))?.summary;
    if ((await survey.standing(change, { stopStage, worktree: null })).complete)
      changes[change] = "complete";
    else if (!summary || hasEnded(summary.status)) changes[change] = "ended";
    else changes[change] = summary.reason?.code === "review_timeout" ? "resting" : "working";
  }
  return changes;
}
