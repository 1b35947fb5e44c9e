import { rm } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { errorMessage } from "../../../kernel/errors.ts";
import { shellWord } from "../../../kernel/text.ts";
import { readText, writeDurably } from "../../files/durable.ts";
import type { World } from "../../files/world.ts";
import type { Launch } from "../../process/supervise.ts";
import { endTagged, tagName } from "../../process/tags.ts";
import { EVENTS_VARIABLE } from "../../tmux/hooks.ts";
import { openPane, shellLine } from "../../tmux/launch.ts";
import { listPanes, type Pane } from "../../tmux/panes.ts";
import { literal, Tmux } from "../../tmux/tmux.ts";

/** A program that is hung up on writes its conversation out first. */
const WIND_DOWN_MS = 700;

const eventShape = z.object({
  hook_event_name: z.string(),
  session_id: z.string().nullish(),
  transcript_path: z.string().nullish(),
  last_assistant_message: z.string().nullish(),
  prompt_response: z.string().nullish(),
  error: z.string().nullish(),
  background_tasks: z.unknown().array().nullish(),
});

export type HookEvent = z.infer<typeof eventShape>;

/** Not the run's own tag, since whoever adopts a run ends all that has that. */
const paneTag = (run: string): string => `${run}-pane`;

export const socketFile = (world: World, run: string): string =>
  join(world.runDir(run), "panes", "socket");

/** For a run that is cancelled while no process follows its panes. */
export const endWorkers = (run: string): Promise<void> => endTagged(paneTag(run));

/** The pane of one turn, and the files in which it says how far it has come. */
export class Worker {
  readonly tmux: Tmux;
  readonly dir: string;
  readonly #world: World;
  readonly #run: string;
  readonly #turn: string;

  constructor(world: World, socket: string, { run, key }: { run: string; key: string }) {
    this.#world = world;
    this.#run = run;
    this.#turn = `${key.replace(/\W/g, (it) => `_${it.charCodeAt(0)}`)}.turn`;
    // A server that this starts must not carry the tag of whatever run started Drover.
    const { PATH, HOME, LANG, SHELL } = world.env;
    this.tmux = new Tmux(socket, { PATH, HOME, LANG, SHELL });
    this.dir = join(world.runDir(run), "panes", this.#turn);
  }

  async find(): Promise<Pane | undefined> {
    const panes = await listPanes(this.tmux);
    return panes.find(({ run, turn }) => run === this.#run && turn === this.#turn);
  }

  /** Beside the pane that Drover runs in, or else in a window of its own. Neither is marked. */
  async open({ argv, cwd, env }: Launch, step: string): Promise<Pane | null> {
    const { tmux, dir } = this;
    await writeDurably(socketFile(this.#world, this.#run), tmux.socket);
    // What an earlier pane of this turn left would keep its prompt from being typed.
    for (const name of ["delivery", "events", "exit"]) await rm(join(dir, name), { force: true });
    const panes = await listPanes(tmux);
    const isHere = Tmux.find(this.#world.env)?.socket === tmux.socket;
    const own = panes.find(({ id }) => isHere && id === this.#world.env.TMUX_PANE);
    const session = (own ?? panes.find(({ session }) => !session.startsWith("_rk-")))?.sessionId;
    const name = ["-n", literal(`drover-${this.#run}-${step}`)];
    const fresh = ["new-session", "-x", "160", "-y", "50", ...name];
    const window = session ? ["new-window", "-t", `${session}:`, ...name] : fresh;
    // Half of a narrower pane would hide the top of a dialog, and only a person could answer that.
    const isWide = own && Number(own.width) >= 200 && own.tab !== "operator";
    const open = (how: readonly string[]): Promise<Pane | null> =>
      openPane(tmux, {
        how: [...how, "-c", literal(cwd)],
        dir,
        env: {
          ...env,
          PWD: cwd,
          [tagName(paneTag(this.#run))]: this.#turn,
          [EVENTS_VARIABLE]: join(dir, "events"),
        },
        // Its last screen is read after it has ended, so the pane stays until it is closed.
        script: [
          "trap : INT",
          shellLine(argv),
          `echo $? > ${shellWord(join(dir, "exit"))}`,
          "exec /bin/sleep 86400",
        ],
        labels: { run: this.#run, role: "worker", turn: this.#turn },
      });
    return open(isWide ? ["split-window", "-h", "-t", own.id] : window).catch((error: unknown) => {
      // The last pane of Drover's own server may have closed just now, and taken the server along.
      if (/can't find|no server|server exited|no current/.test(errorMessage(error)))
        return open(fresh);
      throw error;
    });
  }

  async close(): Promise<void> {
    const pane = await this.find().catch(() => undefined);
    if (pane)
      await this.tmux.run(["kill-pane", "-t", pane.id]).then(
        () => sleep(WIND_DOWN_MS),
        () => {},
      );
    await endTagged(paneTag(this.#run), this.#turn);
  }

  forget(): Promise<void> {
    return rm(this.dir, { recursive: true, force: true });
  }

  read(name: string): Promise<string | null> {
    return readText(join(this.dir, name));
  }

  write(name: string, text: string): Promise<void> {
    return writeDurably(join(this.dir, name), text);
  }

  /** A line that a hook is still writing is left for the next time. */
  async events(): Promise<HookEvent[]> {
    const events = ((await this.read("events")) ?? "").split("\n").flatMap((line) => {
      try {
        return eventShape.parse(JSON.parse(line));
      } catch {
        return [];
      }
    });
    // An agent that this one starts inherits the file, and its end is not the turn's.
    return events.filter(({ session_id }) => session_id === events[0]?.session_id);
  }
}
