import type { Reason } from "../../kernel/errors.ts";
import type { TurnSpec } from "../../steps/agent.ts";
import {
  describeAmount,
  limitsOf,
  overspent,
  type Quota,
  type TurnId,
} from "../../steps/limits.ts";
import { NO_USAGE, type Usage } from "../../steps/usage.ts";
import type { World } from "../files/world.ts";
import { countAwake } from "../process/awake.ts";
import type { Dialogue, TurnProblem } from "./driver.ts";

/** How much working time a crash can leave off the meter. */
const RECORD_EVERY_MS = 2000;

/** Meters one turn while it runs, and stops it if it stalls or its budget runs out. */
export class Watch {
  readonly #world: World;
  readonly #spec: TurnSpec;
  readonly #turn: TurnId;
  readonly #controller = new AbortController();
  #usage = NO_USAGE;
  #awakeMs = 0;
  #heardAtMs = 0;
  #writes: Promise<void> = Promise.resolve();
  /** Why the turn was stopped, if it was. */
  cut: TurnProblem | null = null;

  constructor(world: World, spec: TurnSpec, { run, key }: TurnId) {
    this.#world = world;
    this.#spec = spec;
    this.#turn = { run, key };
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  /** Counts the turn, and gives the dollars that it may spend. */
  async open(): Promise<number | null> {
    await this.#record(1);
    const budget = this.#spec.agent.terms?.budget;
    if (!budget) return null;
    const standing = await this.#world.meter.standing(this.#turn.run);
    const { run, day } = limitsOf(budget, standing);
    return Math.min(run.usd - standing.used.run.usd, day.usd - standing.used.day.usd);
  }

  /** Watches until the returned function is called. */
  follow(dialogue: Dialogue): () => void {
    return countAwake((awakeMs) => {
      this.#awakeMs = awakeMs;
      this.#checkStall(dialogue.openTools ?? 0);
      if (awakeMs % RECORD_EVERY_MS !== 0) return;
      void dialogue.poll?.().catch(() => {});
      this.used(this.#usage);
    });
  }

  heard(): void {
    this.#heardAtMs = this.#awakeMs;
  }

  used(usage: Usage): void {
    this.#usage = usage;
    const budget = this.#spec.agent.terms?.budget;
    // A write that fails is tried again at `close`, which does not hide it.
    this.#writes = this.#writes
      .then(async () => {
        await this.#record(1);
        const standing = await this.#world.meter.standing(this.#turn.run);
        const spent = budget && overspent(budget, standing, ["usd", "tokens", "timeMs"]);
        if (spent) this.stop(outOfBudget(spent));
      })
      .catch(() => {});
  }

  /** A write that fails leaves the last figure, and the next answer brings another. */
  told(quota: Quota): void {
    this.#writes = this.#writes
      .then(() => this.#world.meter.recordQuota(this.#spec.agent.account, quota))
      .catch(() => {});
  }

  stop(problem: TurnProblem): void {
    this.cut ??= problem;
    this.#controller.abort();
  }

  /** A call that got no answer was no turn, however long its program went on trying. */
  async close(usage: Usage | null, refused: boolean): Promise<void> {
    await this.#writes;
    this.#usage = usage ?? this.#usage;
    await this.#record(refused && this.#usage.outputTokens === 0 ? 0 : 1);
  }

  #record(turns: number): Promise<void> {
    const { inputTokens, cachedTokens, outputTokens, costUsd } = this.#usage;
    const tokens = inputTokens + cachedTokens + outputTokens;
    return this.#world.meter.record(this.#turn, this.#spec.agent.account, {
      usd: costUsd,
      tokens,
      turns,
      timeMs: turns * this.#awakeMs,
    });
  }

  #checkStall(openTools: number): void {
    const { terms } = this.#spec.agent;
    const stallMs = this.#spec.stallMs ?? terms?.stallMs;
    if (!stallMs) return;
    const limitMs = openTools > 0 ? Math.max(stallMs, terms?.toolMs ?? 0) : stallMs;
    if (this.#awakeMs - this.#heardAtMs < limitMs) return;
    const time = describeAmount("timeMs", limitMs);
    this.stop(
      openTools > 0
        ? {
            end: "failed",
            code: "tool_timeout",
            detail: `a tool call ran for ${time} without ending (timeouts.tool)`,
          }
        : {
            end: "failed",
            code: "stalled",
            detail: `it was silent for ${time} with no tool running (timeouts.stall)`,
          },
    );
  }
}

function outOfBudget({ code, message }: Reason): TurnProblem {
  return { end: "interrupted", code, detail: message };
}
