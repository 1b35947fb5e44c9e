import { setTimeout as sleep } from "node:timers/promises";
import type { App } from "../../../app/app.ts";
import { loadConfig } from "../../../app/config/load.ts";
import { writeCopies } from "../../../app/kinds.ts";
import { expireLogs } from "../../../app/retention.ts";
import { withCommands } from "../../../cli/render/commands.ts";
import type { RunListing } from "../../../kernel/engine.ts";
import { needsRunner } from "../../../kernel/engine.ts";
import { explain } from "../../../kernel/errors.ts";
import type { Command } from "../../../kernel/machine.ts";
import { newsOnPulls } from "../../change/pulls.ts";
import { entriesOf } from "../../queue/record.ts";
import { fireDue } from "../../schedule/store.ts";
import { announce, announceSchedule } from "../announce.ts";
import { fleetListing, type Socket } from "../fleet.ts";
import type { FleetCommand } from "../machine/commands.ts";
import { relayPaneQuestions } from "../pane-questions.ts";

const LOOK_MS = 500;
const NEWS_MS = 2000;
const DAY_MS = 24 * 60 * 60_000;

/** A command takes a moment between storing a run and running it, and must not be beaten to it. */
const GRACE_MS = 2000;

/** After a run could not be driven at all, such as one from a newer Drover. */
const BACK_OFF_MS = 5 * 60_000;

export interface Duties {
  readonly signal: AbortSignal;
  /** How often open pull requests are looked at. */
  readonly tickMs: number;
  /** The tmux server whose fleet it runs. */
  readonly socket: Socket;
  say(text: string): void;
  /** Told when it begins to have runs under way, and when it no longer has. */
  onBusy(busy: boolean): void;
}

/**
 * The long-lived host. It keeps no state of its own: all that it does follows from the journal, so
 * one that is killed is simply started again.
 */
export class Operator {
  readonly #app: App;
  readonly #duties: Duties;
  readonly #driving = new Map<string, Promise<void>>();
  readonly #shunned = new Map<string, number>();
  #announcedTo = Date.now();

  constructor(app: App, duties: Duties) {
    this.#app = app;
    this.#duties = duties;
  }

  /** Resolves once the signal has aborted and every run is let go of, for the next operator to adopt. */
  async run(): Promise<void> {
    const { tickMs, socket } = this.#duties;
    const stopRelaying = relayPaneQuestions(this.#app, socket);
    await Promise.all([
      this.#every(LOOK_MS, () => this.#adopt()),
      this.#every(tickMs, () => this.#watchPulls()),
      this.#every(LOOK_MS, () => this.#serveFleet()),
      this.#every(LOOK_MS, () => this.#fireSchedules()),
      this.#every(NEWS_MS, () => this.#announce()),
      this.#every(DAY_MS, () => this.#expireLogs()),
    ]);
    await Promise.all(this.#driving.values());
    stopRelaying();
    this.#duties.onBusy(false);
  }

  async #every(ms: number, duty: () => Promise<void>): Promise<void> {
    const { signal, say } = this.#duties;
    let last = "";
    while (!signal.aborted) {
      const problem = await duty().then(
        () => "",
        (error: unknown) => explain(error).message,
      );
      if (problem && problem !== last) say(problem);
      last = problem;
      await sleep(ms, null, { signal }).catch(() => {});
    }
  }

  async #adopt(): Promise<void> {
    const open = await this.#app.engine.list({ open: true });
    const tended = tendedByOthers(open);
    const now = Date.now();
    for (const run of open.filter(({ id, ownerPid }) => ownerPid === null && !tended.has(id))) {
      const { reason, wakesAt } = run.summary;
      if (wakesAt !== undefined && wakesAt <= now) this.#drive(run.id, null);
      else if (needsRunner(run) && now - run.updatedAt > GRACE_MS)
        this.#drive(run.id, "was left running");
      else if (reason?.code === "entries_waiting" && (await this.#hasMovedOn(run)))
        this.#drive(run.id, "has an entry that was answered", { type: "look" });
    }
    this.#duties.onBusy(
      this.#driving.size > 0 || open.some(({ summary }) => summary.wakesAt !== undefined),
    );
  }

  /** It returns once the fleet has nothing to track, and is called again when it has. */
  async #serveFleet(): Promise<void> {
    const { signal, socket } = this.#duties;
    const fleet = await fleetListing(this.#app, socket);
    if (!fleet?.summary.due || fleet.ownerPid !== null) return;
    const command: FleetCommand = { type: "serve", wakes: true };
    await this.#app.engine.drive(fleet.id, { signal, command }).catch((error: unknown) => {
      if (explain(error).code !== "run_owned") throw error;
    });
    if (signal.aborted) await this.#app.engine.send(fleet.id, { type: "visit" });
    const { stop } = (await this.#app.engine.view(fleet.id)).run;
    if (stop) await sleep(NEWS_MS * 5, null, { signal }).catch(() => {});
  }

  /** It only stores their changes, which are then adopted like any other. */
  async #fireSchedules(): Promise<void> {
    const { signal, socket } = this.#duties;
    for (const schedule of await fireDue(this.#app, signal))
      await announceSchedule(this.#app, socket, schedule);
  }

  /** The looks overlap, since a commit can land late. The fleet hears of each rest only once. */
  async #announce(): Promise<void> {
    const now = Date.now();
    const moved = await this.#app.engine.list({ updatedSince: this.#announcedTo });
    for (const run of moved)
      if (run.updatedAt >= this.#announcedTo) await announce(this.#app, this.#duties.socket, run);
    this.#announcedTo = now - NEWS_MS;
  }

  async #expireLogs(): Promise<void> {
    const keepMs = (await loadConfig(this.#app.env, null)).keep_logs;
    const { length } = keepMs === undefined ? [] : await expireLogs(this.#app, keepMs);
    if (length > 0) this.#duties.say(`Logs older than keep_logs were removed: ${length}.`);
  }

  async #hasMovedOn(queue: RunListing): Promise<boolean> {
    for (const { id } of entriesOf(queue).filter(({ state }) => state === "parked")) {
      const [change] = await this.#app.engine.list({ idPrefix: id });
      if (change && change.ownerPid === null && change.updatedAt > queue.updatedAt) return true;
    }
    return false;
  }

  async #watchPulls(): Promise<void> {
    const busy = tendedByOthers(await this.#app.engine.list({ open: true }));
    for await (const { id, what, command } of newsOnPulls(
      this.#app,
      (it) => busy.has(it),
      this.#duties.signal,
    ))
      this.#drive(id, what, command);
  }

  #drive(id: string, why: string | null, command?: Command): void {
    const { signal, say } = this.#duties;
    if (this.#driving.has(id) || signal.aborted || Date.now() < (this.#shunned.get(id) ?? 0))
      return;
    if (why) say(`${id} ${why}, so it is taken up.`);
    const driven = async (): Promise<void> => {
      try {
        await this.#app.engine.drive(id, { signal, skipTimers: true, ...(command && { command }) });
        await writeCopies(this.#app, id);
        const { status, reason, wakesAt } = (await this.#app.engine.view(id)).summary;
        if (wakesAt === undefined && !signal.aborted)
          say(
            `${id} ${status === "waiting" ? "waits" : status}. ${reason ? withCommands(reason) : ""}`.trim(),
          );
      } catch (error) {
        const reason = explain(error);
        // A person got there first, and it is theirs.
        if (["run_owned", "run_taken_over"].includes(reason.code)) return;
        this.#shunned.set(id, Date.now() + BACK_OFF_MS);
        say(`${id} cannot be run: ${withCommands(reason)}`);
      }
    };
    this.#driving.set(
      id,
      driven().finally(() => this.#driving.delete(id)),
    );
  }
}

/** A child goes on with its parent and an entry with its queue, so pausing that pauses them. */
function tendedByOthers(open: readonly RunListing[]): Set<string> {
  const busy = (queue: RunListing): string[] =>
    entriesOf(queue).flatMap(({ id, state }) =>
      ["new", "ready", "running", "merging"].includes(state) ? id : [],
    );
  return new Set(open.flatMap((run) => [...run.children, ...busy(run)]));
}
