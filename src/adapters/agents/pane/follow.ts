import { setTimeout as sleep } from "node:timers/promises";
import type { ReasonCode } from "../../../kernel/errors.ts";
import { remedy } from "../../../kernel/remedy.ts";
import { countAwake } from "../../process/awake.ts";
import type { Exit, Launch } from "../../process/supervise.ts";
import { BELL } from "../../tmux/hooks.ts";
import { Keyboard } from "../../tmux/keys.ts";
import { capturePane, type Pane } from "../../tmux/panes.ts";
import { type Reading, readScreen } from "../../tmux/screen.ts";
import type { Listener, TurnProblem } from "../driver.ts";
import type { HookEvent, Worker } from "./worker.ts";

const POLL_MS = 400;

/** How long a screen must stand still to be ready, if it has an input box and if it has none. */
const SETTLED_MS = { box: 750, bare: 3000 };

/** An agent that is idle for this long, and has not said that it is done, was stopped. */
const ABANDONED_MS = 15_000;

export interface Task {
  /** What is typed. */
  readonly text: string;
  /** Its hooks tell when a turn begins and ends. Without them, its reply file does. */
  readonly isHooked: boolean;
  /** Drover knows the look of its input box. */
  readonly isKnown: boolean;
  readonly listener: Listener;
  reply(): Promise<string | null>;
}

/** Hands one pane its task, and watches until the turn is over. */
export class Follower {
  readonly #worker: Worker;
  readonly #task: Task;
  readonly #launch: Launch;
  #awakeMs = 0;
  #stillSinceMs = 0;
  #drawnAtMs = 0;
  /** Null at first, since an earlier process may have left a question on record. */
  #asked: string | null = null;
  screen = "";
  problem: TurnProblem | null = null;

  constructor(worker: Worker, task: Task, launch: Launch) {
    this.#worker = worker;
    this.#task = task;
    this.#launch = launch;
  }

  async follow(): Promise<Exit> {
    const { signal, timeoutMs, onOutput } = this.#launch;
    const stopCounting = countAwake((awakeMs) => {
      this.#awakeMs = awakeMs;
    });
    let [workedMs, countedMs, digest] = [0, 0, ""];
    try {
      for (; !signal.aborted; await sleep(POLL_MS)) {
        const pane = await this.#worker.find();
        const exit = Number.parseInt((await this.#worker.read("exit")) ?? "", 10);
        const screen = (pane && (await capturePane(this.#worker.tmux, pane.id))) ?? this.screen;
        if (screen !== this.screen) this.#drawnAtMs = this.#awakeMs;
        this.screen = screen;
        const reading = await this.#read();
        if (!pane?.held && (await this.#isDone(reading, !pane || exit >= 0)))
          return { code: 0, cut: null };
        if (exit >= 0 && exit !== 0) return { code: exit, cut: null };
        if (!pane || exit === 0)
          return this.#fail(
            "no_result",
            `its ${pane ? "program ended" : "pane was closed"} before it had finished`,
          );

        // Time that it waits for a person, or is in a person's hands, is not the turn's.
        const isPersons = pane.held !== "" || reading.state === "waiting";
        if (!isPersons) workedMs += this.#awakeMs - countedMs;
        countedMs = this.#awakeMs;
        if (workedMs >= timeoutMs) return { code: null, cut: "timeout" };
        if (isPersons || reading.digest !== digest || reading.state === "active") {
          this.#stillSinceMs = this.#awakeMs;
          onOutput("", "stdout");
        }
        digest = reading.digest;
        await this.#tell(pane, reading);
        const end = isPersons || pane.astray ? null : await this.#advance(pane, reading);
        if (end) return end;
      }
      return { code: null, cut: "aborted" };
    } finally {
      stopCounting();
    }
  }

  async #read(): Promise<Reading> {
    const reading = readScreen(this.screen);
    // Once the reply is written, a question such as "Anything else?" only ends it.
    const isParting = reading.prompt?.kind === "open" && (await this.#task.reply()) !== null;
    return isParting ? { ...reading, state: "idle", prompt: null, asked: null } : reading;
  }

  async #isDone({ state }: Reading, hasEnded: boolean): Promise<boolean> {
    // A spinner moves. What only looks like one is a part of the reply.
    const isFrozen = this.#awakeMs - this.#drawnAtMs >= ABANDONED_MS;
    const rests = hasEnded || (state !== "waiting" && (state !== "active" || isFrozen));
    if (this.#task.isHooked) return rests && isEnd((await this.#worker.events()).at(-1));
    const isStill = hasEnded || this.#awakeMs - this.#stillSinceMs >= SETTLED_MS.box;
    return rests && isStill && (await this.#task.reply()) !== null;
  }

  async #advance({ id }: Pane, reading: Reading): Promise<Exit | null> {
    const worker = this.#worker;
    const stillMs = this.#awakeMs - this.#stillSinceMs;
    const stage = await worker.read("delivery");
    const hasBegun = async (): Promise<boolean> => (await worker.events()).length > 0;
    if (stage === null) {
      // A program whose box is known, and is not there, shows something that typing could answer.
      const waitMs =
        reading.state === "idle" ? SETTLED_MS.box : this.#task.isKnown ? null : SETTLED_MS.bare;
      if (waitMs === null || stillMs < waitMs || reading.skip === "blank_capture") return null;
      await worker.write("delivery", "begun");
      const keyboard = new Keyboard(worker.tmux, id);
      if (!(await keyboard.submit(this.#task.text, this.#task.isHooked ? hasBegun : undefined)))
        return (await keyboard.read()).prompt
          ? null
          : this.#fail("not_delivered", "it did not take the prompt that was typed");
      await worker.write("delivery", "confirmed");
      this.#stillSinceMs = this.#awakeMs;
      return null;
    }
    const isAbandoned =
      reading.state === "idle" &&
      stillMs >= ABANDONED_MS &&
      !(await worker.events()).at(-1)?.background_tasks?.length;
    return isAbandoned ? this.#fail("no_result", "it went idle without finishing") : null;
  }

  async #tell({ id, run }: Pane, { prompt }: Reading): Promise<void> {
    const mark = prompt?.mark ?? "";
    if (mark === this.#asked) return;
    this.#asked = mark;
    const message = `The agent in pane ${id} asks: ${prompt?.summary}`;
    const remedies = [
      remedy("Answer it", "answer_pane", { pane: id }),
      remedy("Join the pane", "attach_run", { id: run }),
    ];
    await this.#task.listener.blocked(prompt && { code: "pane_question", message, remedies });
    // No hook tells of a dialog at start-up.
    if (prompt) await this.#worker.tmux.run(["wait-for", "-S", BELL]).catch(() => {});
  }

  #fail(code: ReasonCode, detail: string): Exit {
    this.problem = { end: "failed", code, detail };
    return { code: 0, cut: null };
  }
}

/** A stop with work in the background is only a pause. */
export function isEnd(event: HookEvent | undefined): boolean {
  const name = event?.hook_event_name;
  return name === "StopFailure" || (name === "Stop" && !event?.background_tasks?.length);
}
