import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { InputError, invariant } from "../../../kernel/errors.ts";
import type { Api } from "../../../steps/agent.ts";
import { addTurn, NO_SPEND, type Usage } from "../../../steps/usage.ts";
import { sandboxGap } from "../../process/sandbox.ts";
import { apiProblem } from "../api-problem.ts";
import type { Conclusion, Dialogue, Driver, Turn, TurnProblem } from "../driver.ts";
import { JsonLines } from "../json-lines.ts";
import { priced } from "../price.ts";
import { equippedEnv, HELPER } from "../tool-settings.ts";
import { type Job, type Line, lineSchema } from "./protocol.ts";

export const VENDOR_KEYS: Readonly<Partial<Record<Api["protocol"], string>>> = {
  anthropic: "ANTHROPIC_API_KEY",
  openai: "OPENAI_API_KEY",
};

/** Anthropic bills a token that it writes to its five-minute cache at 1.25 times plain input. */
const CACHE_WRITE_PREMIUM = 0.25;

/**
 * Drover's own tool loop. It is a program apart, bundled beside this code, so that it is timed,
 * stopped and cleaned up like any other agent, and only it loads the model libraries.
 */
export const apiDriver: Driver = {
  credential(env, api) {
    if (!api?.keyEnv) return "keyless";
    if (env[api.keyEnv]) return api.keyEnv;
    const message = `The variable ${api.keyEnv} is not set, and the agent's API key is read from it. Export it, then try again.`;
    throw new InputError("key_missing", message);
  },

  sandboxGap: (_command, env) => sandboxGap(env, false),

  open: async (turn) => new ApiDialogue(turn, await jobFor(turn)),
};

async function jobFor(turn: Turn): Promise<Job> {
  const { agent, session, run, cwd, top, documentsDir, prompt, render } = turn;
  const { api, model, effort, permissions, allow, equipment = {} } = agent;
  invariant(api && model, "an api agent is resolved with its endpoint and its model");
  const id = session?.id ?? randomUUID();
  return {
    ...{ equipment, model, effort, permissions, allow, run, cwd, top, documentsDir, prompt },
    images: turn.images ?? [],
    api: {
      ...api,
      mcp: equipment.tools?.length === 0 ? {} : { ...api.mcp, ...equipment.mcp },
      fallbackModels: [
        ...new Set([...(equipment.fallbackModels?.[agent.provider] ?? []), ...api.fallbackModels]),
      ],
    },
    confinement: permissions === "sandboxed" ? await turn.confinement() : null,
    key: (api.keyEnv && turn.env[api.keyEnv]) ?? null,
    session: { id, file: join(turn.sessionsDir, `${id}.json`), resumed: session !== null },
    texts: {
      system: await render(
        equipment.tools?.length === 0
          ? { template: "api-answer" }
          : { template: "api-system", values: { cwd, dir: documentsDir } },
      ),
      compact: await render({ template: "api-compact" }),
      compacted: await render({ template: "api-compacted" }),
    },
  };
}

class ApiDialogue implements Dialogue {
  readonly args = HELPER;
  readonly pricesItself = true;
  readonly sessionId: string;
  readonly env: NodeJS.ProcessEnv;
  readonly stdin: string;
  readonly #turn: Turn;
  readonly #lines = new JsonLines(lineSchema, (line) => this.#read(line));
  readonly #denials: string[] = [];
  /** A call counts as open until the next request is answered. */
  openTools = 0;
  #spend = NO_SPEND;
  #model: string | null = null;
  #reply: string | null = null;
  #failure: TurnProblem | null = null;

  constructor(turn: Turn, job: Job) {
    this.#turn = turn;
    this.sessionId = job.session.id;
    this.stdin = JSON.stringify(job);
    const keys = [job.api.keyEnv ?? [], Object.values(VENDOR_KEYS)].flat();
    const withheld = keys.filter((name) => !turn.agent.passEnv.includes(name));
    this.env = {
      ...equippedEnv(turn),
      ...Object.fromEntries(withheld.map((name) => [name, undefined])),
    };
  }

  hear(stdout: string): void {
    this.#lines.add(stdout);
  }

  async conclude(): Promise<Conclusion> {
    const noResult = this.#lines.finish();
    return {
      problem: this.#failure ?? (this.#reply === null ? noResult : null),
      reply: this.#reply ?? "",
      usage: this.#usage(),
      model: this.#model,
      denials: this.#denials,
      carry: {},
    };
  }

  #usage(): Usage {
    const { turns: _requests, unpricedTurns, ...usage } = this.#spend;
    return unpricedTurns > 0 ? { ...usage, costUsd: null } : usage;
  }

  #read(line: Line): void {
    const { agent, listener } = this.#turn;
    switch (line.type) {
      case "action":
      case "output":
        if (line.type === "action") this.openTools = 1;
        listener[line.type](line.text);
        break;
      case "denial":
        this.#denials.push(line.text);
        break;
      case "note":
        listener.note({ code: line.code, message: line.message });
        break;
      case "request": {
        // An API may answer under a dated name for the model that the price list knows.
        const inputTokens = line.tokens.inputTokens + line.written * CACHE_WRITE_PREMIUM;
        const exact = priced(agent, { ...line.tokens, inputTokens, costUsd: null }, line.answered);
        const { costUsd } = priced(agent, exact, line.asked);
        // No request is empty, so an API that counts none has not counted.
        const isCounted = line.tokens.inputTokens + line.tokens.cachedTokens > 0;
        this.#spend = addTurn(this.#spend, { ...line.tokens, costUsd: isCounted ? costUsd : null });
        this.#model = line.answered;
        this.openTools = 0;
        listener.usage(this.#usage(), this.#model);
        break;
      }
      case "reply":
        this.#reply = line.text;
        break;
      case "failure":
        this.#failure = { ...apiProblem(line.detail, line.status), untilMs: line.untilMs };
        break;
      case "fault":
        this.#failure = { end: "failed", code: "agent_error", detail: line.detail };
        break;
      case "alive":
        break;
      case "lost":
        this.#failure = { end: "lost", code: "session_lost", detail: line.detail };
    }
  }
}
