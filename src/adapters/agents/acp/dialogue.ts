import type { Writable } from "node:stream";
import {
  type AnyMessage,
  type ClientContext,
  client,
  type NewSessionRequest,
  PROTOCOL_VERSION,
  type PromptResponse,
  RequestError,
  type SessionConfigOption,
  type SessionUpdate,
} from "@agentclientprotocol/sdk";
import { z } from "zod";
import { errorMessage } from "../../../kernel/errors.ts";
import { some } from "../../../kernel/text.ts";
import { apiProblem } from "../api-problem.ts";
import type { Conclusion, Dialogue, Turn, TurnProblem } from "../driver.ts";
import { JsonLines } from "../json-lines.ts";
import { otherFolders } from "../start-folder.ts";
import { equippedEnv } from "../tool-settings.ts";
import { protocolAccount } from "./account.ts";
import { mcpServers } from "./mcp.ts";
import { quirksOf } from "./programs.ts";
import type { Quirks, StatusProbe } from "./quirks.ts";
import { ToolCalls } from "./tool-calls.ts";

const AUTH_REQUIRED = -32000;

const envelope = z.looseObject({ jsonrpc: z.literal("2.0") });

/** One turn over the Agent Client Protocol: open a session, tune it, and send one prompt. */
export class AcpDialogue implements Dialogue {
  readonly args: readonly string[];
  readonly env: NodeJS.ProcessEnv;
  sessionId: string | null;
  readonly #turn: Turn;
  readonly #quirks: Quirks;
  readonly #probe: StatusProbe | null;
  readonly #calls: ToolCalls;
  readonly #incoming = new TransformStream<AnyMessage, AnyMessage>();
  readonly #heard = this.#incoming.writable.getWriter();
  // The connection stops reading once the prompt is answered, and later lines are of no use.
  readonly #lines = new JsonLines(envelope, (message) => {
    this.#heard.write(message as AnyMessage).catch(() => {});
  });
  #conversation: Promise<void> = Promise.resolve();
  #options: readonly SessionConfigOption[] = [];
  /** Until then, updates are the replay of a loaded session. */
  #prompted = false;
  #response: PromptResponse | null = null;
  #failure: TurnProblem | null = null;
  #sessionCostUsd: number | null = null;
  /** What it has said since its last tool call. */
  #reply = "";
  /** What it said before that, which is its reply if it ends on a call. */
  #earlier = "";
  #didAnything = false;
  #takesImages = false;

  static async open(turn: Turn): Promise<AcpDialogue> {
    const quirks = quirksOf(turn.agent.command);
    return new AcpDialogue(turn, quirks, (await quirks.probe?.(turn)) ?? null);
  }

  private constructor(turn: Turn, quirks: Quirks, probe: StatusProbe | null) {
    this.#turn = turn;
    this.#quirks = quirks;
    this.#probe = probe;
    this.#calls = new ToolCalls(turn);
    this.sessionId = turn.session?.id ?? null;
    this.args = [...(quirks.args?.(turn) ?? []), ...(probe?.args ?? [])];
    this.env = { ...equippedEnv(turn), ...this.#quirks.env?.(turn) };
  }

  readonly stdin = (pipe: Writable): Promise<void> => {
    const writable = new WritableStream<AnyMessage>({
      write: (message) => void pipe.write(`${JSON.stringify(message)}\n`),
    });
    this.#conversation = client({ name: "drover" })
      .onRequest("session/request_permission", ({ params }) => this.#calls.answer(params))
      .onNotification("session/update", ({ params }) => this.#read(params.update))
      .connectWith({ readable: this.#incoming.readable, writable }, (agent) =>
        this.#converse(agent),
      )
      .catch((error: unknown) => {
        // Any other error is the connection closing, which the program's exit explains better.
        if (error instanceof RequestError) this.#failure = problemOf(error);
      });
    return this.#conversation;
  };

  hear(stdout: string): void {
    this.#lines.add(stdout);
  }

  get openTools(): number {
    return this.#calls.open.size;
  }

  async poll(): Promise<void> {
    const problem = this.#prompted ? await this.#probe?.problem() : null;
    if (problem) this.#turn.listener.stop(problem);
  }

  async conclude(): Promise<Conclusion> {
    const noResult = this.#lines.finish();
    await this.#heard.close().catch(() => {});
    await this.#conversation;
    const turn = this.#turn;
    const response = this.#response;
    if (this.#reply) turn.listener.output(this.#reply);
    if (this.#calls.unasked.length > 0) {
      const message = `${turn.agent.provider} ran commands without asking, so the allowlist could not stop them: ${some(this.#calls.unasked, 3)}. Set it to ask before every command.`;
      turn.listener.note({ code: "allowlist_bypassed", message });
    }
    const chosen = this.#option("model")?.currentValue;
    const model = this.#prompted && typeof chosen === "string" ? chosen : null;
    const truer =
      this.#prompted && this.sessionId
        ? await this.#quirks.account?.(turn, this.sessionId, response)
        : {};
    return {
      ...protocolAccount(turn, { response, model, sessionCostUsd: this.#sessionCostUsd }),
      ...truer,
      problem: this.#failure ?? (response ? stoppedEarly(response, this.#didAnything) : noResult),
      reply: this.#reply.trim() ? this.#reply : this.#earlier,
      denials: this.#calls.denials,
    };
  }

  async #converse(agent: ClientContext): Promise<void> {
    const sessionId = await this.#openSession(agent);
    if (sessionId === null) return;
    await this.#tune(agent, sessionId);
    this.#prompted = true;
    const { prompt: text, images = [] } = this.#turn;
    const shown = images.map(({ mediaType, data }) => ({
      type: "image" as const,
      mimeType: mediaType,
      data,
    }));
    const prompt = [{ type: "text" as const, text }, ...(this.#takesImages ? shown : [])];
    this.#response = await agent.request("session/prompt", { sessionId, prompt });
  }

  /** Null if the turn cannot go on. */
  async #openSession(agent: ClientContext): Promise<string | null> {
    const { cwd, session, listener } = this.#turn;
    const { protocolVersion, agentCapabilities: can } = await agent.request("initialize", {
      protocolVersion: PROTOCOL_VERSION,
      clientCapabilities: {},
    });
    if (protocolVersion !== PROTOCOL_VERSION) {
      const problem = `it speaks version ${protocolVersion} of the Agent Client Protocol, and Drover speaks ${PROTOCOL_VERSION}. Install another release of it.`;
      throw new RequestError(0, problem);
    }
    this.#takesImages = can?.promptCapabilities?.image ?? false;
    const more = can?.sessionCapabilities?.additionalDirectories;
    const place: NewSessionRequest = {
      cwd,
      mcpServers: mcpServers(this.#turn, can?.mcpCapabilities?.http ?? false),
      ...(more && { additionalDirectories: otherFolders(this.#turn) }),
    };
    if (!session) {
      const { sessionId, configOptions } = await agent.request("session/new", place);
      this.#options = configOptions ?? [];
      this.sessionId = sessionId;
      await listener.connected(sessionId);
      return sessionId;
    }

    try {
      const method = can?.sessionCapabilities?.resume ? "session/resume" : "session/load";
      const loaded = await agent.request(method, { ...place, sessionId: session.id });
      this.#options = loaded?.configOptions ?? [];
      return session.id;
    } catch (error) {
      // No two agents word a missing session alike, and some can load none.
      if (!(error instanceof RequestError) || error.code === AUTH_REQUIRED) throw error;
      this.#failure = { end: "lost", code: "session_lost", detail: wordsOf(error) };
      return null;
    }
  }

  /** Said on every turn, because some agents go back to their default when they load a session. */
  async #tune(agent: ClientContext, sessionId: string): Promise<void> {
    const { provider, model, effort } = this.#turn.agent;
    const choose = async (category: string, value: string): Promise<boolean> => {
      const configId = this.#option(category)?.id;
      if (configId === undefined) return false;
      const set = await agent.request("session/set_config_option", { sessionId, configId, value });
      this.#options = set.configOptions;
      return true;
    };
    try {
      if (model && !(await choose("model", model))) {
        await agent.request("session/set_model", { sessionId, modelId: model });
      }
      if (effort && !(await choose("thought_level", effort))) {
        const message = `${provider} offers no effort setting for this model, so "${effort}" was not applied.`;
        this.#turn.listener.note({ code: "effort_ignored", message });
      }
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      const asked = [model, effort].filter(Boolean).join(" at ");
      throw new RequestError(
        error.code,
        `it would not take ${asked} (${wordsOf(error)}). Name a model and effort that it offers.`,
      );
    }
  }

  #option(category: string): SessionConfigOption | undefined {
    return this.#options.find((it) => it.category === category || it.id === category);
  }

  /** Told at once, so that a budget can stop the turn. An account of its own would count it twice. */
  #spent(sessionCostUsd: number): void {
    this.#sessionCostUsd = sessionCostUsd;
    const { usage } = protocolAccount(this.#turn, { response: null, model: null, sessionCostUsd });
    if (usage && !this.#quirks.account) this.#turn.listener.usage(usage, null);
  }

  #read(update: SessionUpdate): void {
    if (!this.#prompted) return;
    this.#didAnything ||= /^(agent_message_chunk|tool_call)$/.test(update.sessionUpdate);
    switch (update.sessionUpdate) {
      case "agent_message_chunk":
        if (update.content.type === "text") this.#reply += update.content.text;
        break;
      case "tool_call":
        if (this.#reply) this.#turn.listener.output(this.#reply);
        this.#earlier = this.#reply.trim() ? this.#reply : this.#earlier;
        this.#reply = "";
        this.#calls.follow(update);
        break;
      case "tool_call_update":
        this.#calls.follow(update);
        break;
      case "config_option_update":
        this.#options = update.configOptions;
        break;
      case "usage_update":
        if (update.cost?.currency === "USD") this.#spent(update.cost.amount);
        break;
      default:
        break;
    }
  }
}

function stoppedEarly({ stopReason }: PromptResponse, didAnything: boolean): TurnProblem | null {
  if (stopReason === "end_turn" && didAnything) return null;
  const detail =
    stopReason === "end_turn" ? "it said and did nothing" : `it stopped early (${stopReason})`;
  return { end: "failed", code: "agent_error", detail };
}

/** Some agents give the model's HTTP status as the error's code. */
function problemOf(error: RequestError): TurnProblem {
  return apiProblem(wordsOf(error), error.code === AUTH_REQUIRED ? 401 : error.code);
}

function wordsOf(error: RequestError): string {
  return [errorMessage(error), error.data && JSON.stringify(error.data)].filter(Boolean).join(" ");
}
