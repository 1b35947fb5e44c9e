import { randomUUID } from "node:crypto";
import { errorMessage } from "../../kernel/errors.ts";
import type { AgentState } from "../../steps/pane-prompt.ts";
import { literal, type Tmux } from "./tmux.ts";

/** A command line to tmux has room for about 16 KB. */
const CAPTURES_PER_CALL = 120;

const FIELDS = {
  id: "#{pane_id}",
  birth: "#{start_time}.#{pid}.#{pane_pid}",
  pid: "#{pane_pid}",
  session: "#{session_name}",
  sessionId: "#{session_id}",
  windowId: "#{window_id}",
  windowIndex: "#{window_index}",
  tab: "#{window_name}",
  cwd: "#{pane_current_path}",
  command: "#{pane_current_command}",
  dead: "#{?pane_dead,1,}",
  /** Why keys would go astray, if they would. */
  astray:
    "#{?@drover_held,a person has taken it over,#{?pane_in_mode,it is in copy mode,#{?pane_synchronized,its window types into all panes at once,}}}",
  held: "#{@drover_held}",
  width: "#{pane_width}",
  cursor: "#{cursor_x},#{cursor_y}",
  run: "#{@drover_run}",
  role: "#{@drover_role}",
  turn: "#{@drover_turn}",
  ownState: "#{@drover_agent_state}",
  rkState: "#{?@rk_pane_agent_state,#{@rk_pane_agent_state},#{@rk_agent_state}}",
} as const;

/** A pane as tmux tells of it. A field that is not set is empty. */
export type Pane = Readonly<Record<keyof typeof FIELDS, string>>;

export interface Hooked {
  readonly state: AgentState;
  readonly at: number;
}

/** The live panes of every session, or one of them. A server that is not running has none. */
export async function listPanes(tmux: Tmux, id?: string): Promise<Pane[]> {
  // Names and paths may hold tabs and line breaks.
  const gap = `<${randomUUID().slice(0, 8)}>`;
  const format = `${Object.values(FIELDS).join(gap)}${gap}`;
  const only = id ? ["-f", `#{==:#{pane_id},${id}}`] : [];
  const listed = await tmux.run(["list-panes", "-a", ...only, "-F", format]).catch((error) => {
    if (/no server running|No such file|server exited|no current target/.test(errorMessage(error)))
      return "";
    throw error;
  });
  const names = Object.keys(FIELDS);
  const values = listed.split(gap);
  const panes = new Map<string, Pane>();
  for (let at = 0; at + names.length < values.length; at += names.length) {
    const fields = names.map((name, index) => [name, values[at + index]]);
    const pane = { ...Object.fromEntries(fields), id: values[at]?.trim() } as Pane;
    // A window that is linked into several sessions is listed under each.
    const known = panes.get(pane.id);
    if (!pane.dead && (!known || known.session.startsWith("_rk-"))) panes.set(pane.id, pane);
  }
  return [...panes.values()];
}

/** Each pane's screen, in as few calls as will do. One that has gone is left out. */
export async function capturePanes(
  tmux: Tmux,
  ids: readonly string[],
): Promise<Map<string, string>> {
  if (ids.length === 0) return new Map();
  const gap = randomUUID().slice(0, 13);
  const commands = ids.flatMap((id) => [
    ["capture-pane", "-p", "-J", "-t", id],
    ["display-message", "-p", gap],
  ]);
  const fits = ids.length <= CAPTURES_PER_CALL;
  const screens = fits ? await tmux.batch(commands).catch(() => null) : null;
  if (screens !== null) {
    const each = `${screens}\n`.split(`${gap}\n`);
    return new Map(ids.map((id, index) => [id, each[index] ?? ""]));
  }
  if (ids.length === 1) return new Map();
  const half = Math.ceil(ids.length / 2);
  const first = await capturePanes(tmux, ids.slice(0, half));
  return new Map([...first, ...(await capturePanes(tmux, ids.slice(half)))]);
}

export async function capturePane(tmux: Tmux, id: string): Promise<string | null> {
  return (await capturePanes(tmux, [id])).get(id) ?? null;
}

/** The later word of Drover's hooks and run-kit's. */
export function hookedState({ ownState, rkState }: Pane): Hooked | null {
  const words = [ownState, rkState].flatMap((value) => {
    const [, state, seconds] = /^(active|waiting|idle):(\d{1,12})(:[1-9]\d*)?$/.exec(value) ?? [];
    return state ? { state: state as AgentState, at: Number(seconds) * 1000 } : [];
  });
  return words.sort((a, b) => b.at - a.at)[0] ?? null;
}

/** `»` says that a window is tracked, and `›` that it was. A name of the user's is left alone. */
export async function markTab(
  tmux: Tmux,
  { tab, windowId }: Pane,
  tracked: boolean,
): Promise<void> {
  const name = tracked ? `»${tab.replace(/^[»›]/, "")}` : tab.replace(/^»/, "›");
  if (name !== tab) await tmux.run(["rename-window", "-t", windowId, "--", literal(name)]);
}
