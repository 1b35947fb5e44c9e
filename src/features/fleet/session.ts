import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { z } from "zod";
import { listPanes, type Pane } from "../../adapters/tmux/panes.ts";
import type { Tmux } from "../../adapters/tmux/tmux.ts";
import type { App } from "../../app/app.ts";
import { count, some } from "../../kernel/text.ts";
import type { Enrolment } from "./machine/state.ts";
import type { Survey } from "./survey.ts";

export interface Evidence {
  readonly repo: string;
  /** Oldest first. */
  readonly entries: readonly Enrolment[];
  /** The user's setting, or else where the last spawn went. */
  readonly setting: string | null;
}

export type Inference =
  | { readonly session: string; readonly because: string }
  | { readonly session: null; readonly because: string; readonly candidates: readonly string[] };

/** The session that a new window belongs in, from where things are now. It never guesses. */
export async function inferSession(
  app: App,
  { tmux, survey }: { tmux: Tmux; survey: Survey },
  { repo, entries, setting }: Evidence,
): Promise<Inference> {
  const all = await listPanes(tmux);
  const reserved = await reservedSessions(app, tmux);
  const users = all.filter(({ session }) => !reserved(session));
  const operators = all.find(({ tab }) => tab === "operator")?.session;
  const apart = users.filter(({ session }) => session !== operators);
  // Many people have just one session, with the operator's window in it.
  const panes = apart.length > 0 ? apart : users;
  const candidates = [...new Set(panes.map(({ session }) => session))];
  const sessionsOf = (some: readonly Enrolment[]): string[] =>
    some.flatMap(
      (it) => panes.find(({ id, birth }) => id === it.pane && birth === it.birth)?.session ?? [],
    );

  const own = sessionsOf(entries.filter((it) => it.repo === repo));
  const newest = own.findLast((session) => leaders(own).includes(session));
  if (newest)
    return found(newest, `it has ${tally(own, newest, "enrolled agent")} of this repository`);
  const [only, ...elsewhere] = new Set(sessionsOf(entries));
  if (only && elsewhere.length === 0) return found(only, "it has all the enrolled agents");

  const inRepo: Pane[] = [];
  for (const pane of panes) if ((await survey.locate(pane)).repo === repo) inRepo.push(pane);
  const sessions = inRepo.map(({ session }) => session);
  const [most, ...tied] = leaders(sessions);
  if (most && tied.length === 0)
    return found(most, `it has ${tally(sessions, most, "pane")} in this repository`);
  if (setting && candidates.includes(setting))
    return found(setting, "it is the one that was set, or used last");
  const [sole, ...others] = candidates;
  if (sole && others.length === 0) return found(sole, "it is the only one");
  const because = sole
    ? `Nothing tells the sessions ${some(candidates)} apart.`
    : "There is no session to open a window in.";
  return { session: null, because, candidates };
}

const found = (session: string, why: string): Inference => ({
  session,
  because: `Session ${session}, as ${why}.`,
});

const timesIn = (all: readonly string[], one: string): number =>
  all.filter((it) => it === one).length;

const tally = (all: readonly string[], one: string, noun: string): string =>
  count(timesIn(all, one), noun);

function leaders(sessions: readonly string[]): string[] {
  const most = Math.max(...sessions.map((it) => timesIn(sessions, it)));
  return [...new Set(sessions)].filter((it) => timesIn(sessions, it) === most);
}

const rolesShape = z.object({ name: z.string(), role: z.string() }).array().min(1);

/** By run-kit's own word where it has one, and else by its prefix. */
async function reservedSessions(
  { env }: App,
  { socket }: Tmux,
): Promise<(name: string) => boolean> {
  const options = { env: { ...env, TMUX: `${socket},0,0` }, timeout: 5000 };
  const roles = await promisify(execFile)("rk", ["mux", "sessions", "--json"], options)
    .then(({ stdout }) => rolesShape.parse(JSON.parse(stdout)))
    .catch(() => null);
  return (session) =>
    roles
      ? !roles.some(({ name, role }) => name === session && role === "user")
      : session.startsWith("_rk-");
}
