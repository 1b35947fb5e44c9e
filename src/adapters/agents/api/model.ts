import { setTimeout as sleep } from "node:timers/promises";
import {
  APICallError,
  type ModelMessage,
  type StepResult,
  streamText,
  type ToolSet,
  type TypedToolCall,
} from "ai";
import { errorMessage } from "../../../kernel/errors.ts";
import { clip } from "../../../kernel/text.ts";
import { endpointFor } from "./endpoint.ts";
import type { Job, Line, Tell } from "./protocol.ts";
import type { Tools } from "./tool.ts";

const MAX_RETRIES = 4;
const FIRST_DELAY_MS = 1000;
/** A longer wait is a usage limit, which parks the run and does not hold its slot. */
const MAX_DELAY_MS = 60_000;

/** A long reply is no stall, so the driver hears that it is still coming. */
const ALIVE_EVERY_MS = 1000;

const INCOMPLETE = "the reply ended before it was complete";

/** What some compatible servers say in place of `stop`. */
const NATURAL_END = /^(eos(_token)?|end(_turn)?|stop(_sequence)?|complete)$/i;

interface Question {
  readonly system: string;
  readonly tools: Tools;
  readonly messages: readonly ModelMessage[];
}

export interface Answer {
  /** Undefined if the model said nothing at all. */
  readonly message: ModelMessage | undefined;
  readonly text: string;
  readonly calls: readonly TypedToolCall<ToolSet>[];
  /** The size of the question and the answer together, or 0 if the API does not count. */
  readonly tokens: number;
  readonly cutBy: "length" | "content-filter" | null;
}

/** A reply that began and did not finish. The library retries only what never began. */
class BrokenStream extends Error {}

/** Asks with retries, then by each fallback model. One that is given up stays so for the turn. */
export class Model {
  readonly #job: Job;
  readonly #tell: Tell;
  readonly #fallbacks: string[];
  #name: string;

  constructor(job: Job, tell: Tell) {
    this.#job = job;
    this.#tell = tell;
    this.#name = job.model;
    this.#fallbacks = job.api.fallbackModels.filter((name) => name !== job.model);
  }

  async ask(question: Question): Promise<Answer> {
    try {
      return await this.#persist(question);
    } catch (error) {
      const next = isPassing(error) || statusOf(error) === 404 ? this.#fallbacks.shift() : null;
      if (!next) throw error;
      const message = `${this.#name} failed (${clip(errorMessage(error), 200)}), so ${next} took over.`;
      this.#tell({ type: "note", code: "model_fallback", message });
      this.#name = next;
      return this.ask(question);
    }
  }

  async #persist(question: Question): Promise<Answer> {
    for (let retry = 0; ; retry++) {
      try {
        return await this.#request(question);
      } catch (error) {
        const delayMs = askedDelayMs(error) ?? FIRST_DELAY_MS * 2 ** retry;
        if (!isPassing(error) || retry === MAX_RETRIES || delayMs > MAX_DELAY_MS) throw error;
        const text = `The API failed (${clip(errorMessage(error), 120)}); retrying in ${delayMs / 1000} s`;
        this.#tell({ type: "action", text });
        await sleep(delayMs);
      }
    }
  }

  async #request({ system, tools, messages }: Question): Promise<Answer> {
    const { model, options, cacheMark } = await endpointFor(this.#job, this.#name);
    // Marking the end of the last request too finds its cache however many calls came between.
    const ends = [
      messages.length - 1,
      messages.findLastIndex(({ role }) => role === "assistant") - 1,
    ];
    const result = streamText({
      model,
      system: { role: "system", content: system, providerOptions: cacheMark },
      messages: messages.map((it, index) =>
        cacheMark && ends.includes(index) ? { ...it, providerOptions: cacheMark } : it,
      ),
      tools,
      providerOptions: options,
      maxOutputTokens: this.#job.equipment.maxTokens,
      maxRetries: 0,
      // Errors are read from the stream. Left alone, the library would print them too.
      onError() {},
    });
    try {
      let toldAt = Date.now();
      for await (const part of result.fullStream) {
        if (part.type === "error") throw part.error;
        if (Date.now() - toldAt < ALIVE_EVERY_MS) continue;
        this.#tell({ type: "alive" });
        toldAt = Date.now();
      }
    } catch (error) {
      throw asFailure(error);
    }
    const [step] = await result.steps;
    if (!step) throw new BrokenStream(INCOMPLETE);

    const { usage, response, finishReason } = step;
    const { inputTokens = 0, outputTokens = 0 } = usage;
    const cachedTokens = usage.inputTokenDetails.cacheReadTokens ?? 0;
    const tokens = { inputTokens: inputTokens - cachedTokens, cachedTokens, outputTokens };
    const written = cacheMark ? (usage.inputTokenDetails.cacheWriteTokens ?? 0) : 0;
    const isWhole = isFinished(step);
    // A reply that broke off is billed too, where the API got as far as counting it.
    if (isWhole || inputTokens > 0)
      this.#tell({
        type: "request",
        asked: this.#name,
        answered: response.modelId,
        tokens,
        written,
      });
    if (!isWhole) {
      const why = step.rawFinishReason ? ` (${step.rawFinishReason})` : "";
      throw new BrokenStream(INCOMPLETE + why);
    }
    return {
      message: response.messages.find(({ role }) => role === "assistant"),
      text: step.text,
      calls: step.toolCalls,
      tokens: inputTokens + outputTokens,
      cutBy: finishReason === "length" || finishReason === "content-filter" ? finishReason : null,
    };
  }
}

/** A server that gives up in mid-reply still answers 200, and says so only in the finish reason. */
function isFinished({ finishReason, rawFinishReason, toolCalls }: StepResult<Tools>): boolean {
  if (finishReason === "tool-calls") return toolCalls.length > 0;
  if (finishReason === "other")
    return !!rawFinishReason && (toolCalls.length > 0 || NATURAL_END.test(rawFinishReason));
  return finishReason !== "error";
}

/** How the error that ended a turn is told to the driver. */
export function failureOf(error: unknown): Line {
  const detail = errorMessage(error);
  if (error instanceof BrokenStream) return { type: "failure", detail, status: null };
  if (!APICallError.isInstance(error)) return { type: "fault", detail };
  const [status, delayMs] = [statusOf(error), askedDelayMs(error)];
  return {
    type: "failure",
    // A wrong base_url gets only "Not Found" from most servers.
    detail: status === 404 ? `${detail} (from ${error.url.replace(/\?.*/, "")})` : detail,
    status,
    untilMs: delayMs ? Date.now() + delayMs : undefined,
  };
}

function statusOf(error: unknown): number | null {
  return APICallError.isInstance(error) ? (error.statusCode ?? null) : null;
}

/** No API has a status for this, and each has words of its own. */
export function isOverflow(error: unknown): boolean {
  const words = /prompt is too long|context.(length|window|size|limit)|too many (input )?tokens/i;
  return statusOf(error) === 413 || (statusOf(error) !== 429 && words.test(errorMessage(error)));
}

/** A refusal and a bad setting stay as they are. Anything else broke in mid-reply. */
function asFailure(error: unknown): Error {
  if (APICallError.isInstance(error) && error.statusCode !== 200) return error;
  if (error instanceof Error && error.name === "AI_InvalidArgumentError") return error;
  return new BrokenStream(error instanceof Error ? error.message : JSON.stringify(error));
}

function isPassing(error: unknown): boolean {
  if (isOverflow(error)) return false;
  return error instanceof BrokenStream || (APICallError.isInstance(error) && error.isRetryable);
}

function askedDelayMs(error: unknown): number | null {
  const header = APICallError.isInstance(error) && error.responseHeaders?.["retry-after"];
  if (!header) return null;
  const ms = /^[\d.]+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return Number.isNaN(ms) ? null : Math.max(0, ms);
}
