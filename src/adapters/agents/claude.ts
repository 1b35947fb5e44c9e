import { randomUUID } from "node:crypto";
import { z } from "zod";
import { clip } from "../../kernel/text.ts";
import type { Agent } from "../../steps/agent.ts";
import type { Quota } from "../../steps/limits.ts";
import { NO_USAGE, roundUsd, type Usage } from "../../steps/usage.ts";
import { lastLines } from "../process/output.ts";
import { apiProblem } from "./api-problem.ts";
import { claudeSandbox, claudeSandboxGap } from "./claude-sandbox.ts";
import { claudeArgs, claudeEnv, type Hooks, requireServers } from "./claude-tool-settings.ts";
import type { Conclusion, Dialogue, Driver, Turn, TurnProblem } from "./driver.ts";
import { JsonLines } from "./json-lines.ts";
import { claudeLogin } from "./login.ts";
import { otherFolders } from "./start-folder.ts";

/** In the order in which Claude Code prefers them. */
const CREDENTIALS = [
  "CLAUDE_CODE_USE_BEDROCK",
  "CLAUDE_CODE_USE_VERTEX",
  "ANTHROPIC_AUTH_TOKEN",
  "ANTHROPIC_API_KEY",
  "CLAUDE_CODE_OAUTH_TOKEN",
];

const tokens = z.number().nullish();
export const usageSchema = z.object({
  input_tokens: tokens,
  output_tokens: tokens,
  cache_creation_input_tokens: tokens,
  cache_read_input_tokens: tokens,
});
const toolInput = z.record(z.string(), z.unknown()).default({});

const windowSchema = z.object({ utilization: z.number(), resetsAt: z.number() });

const resultSchema = z.object({
  type: z.literal("result"),
  subtype: z.string().nullish(),
  is_error: z.boolean(),
  result: z.string().nullish(),
  errors: z.array(z.string()).nullish(),
  api_error_status: z.number().nullish(),
  total_cost_usd: z.number().nullish(),
  usage: usageSchema.nullish(),
  permission_denials: z.array(z.object({ tool_name: z.string(), tool_input: toolInput })).nullish(),
});

const lineSchema = z.discriminatedUnion("type", [
  resultSchema,
  z.object({
    type: z.literal("system"),
    subtype: z.string(),
    model: z.string().nullish(),
    mcp_servers: z.array(z.object({ name: z.string(), status: z.string() })).catch([]),
  }),
  z.object({
    type: z.literal("assistant"),
    parent_tool_use_id: z.string().nullish(),
    message: z.object({
      model: z.string(),
      content: z.array(
        z.object({
          id: z.string().optional(),
          text: z.string().optional(),
          name: z.string().optional(),
          input: toolInput,
        }),
      ),
    }),
  }),
  z.object({
    type: z.literal("user"),
    message: z.object({ content: z.array(z.object({ tool_use_id: z.string().optional() })) }),
  }),
  z.object({
    type: z.literal("rate_limit_event"),
    rate_limit_info: z.object({
      status: z.string().nullish(),
      resetsAt: z.number().nullish(),
      isUsingOverage: z.boolean().nullish(),
      unifiedWindows: z.record(z.string(), windowSchema.nullable().catch(null)).catch({}),
    }),
  }),
  z.object({
    type: z.literal("stream_event"),
    event: z.discriminatedUnion("type", [
      z.object({ type: z.literal("message_start"), message: z.object({ usage: usageSchema }) }),
      z.object({ type: z.literal("message_delta"), usage: usageSchema }),
    ]),
  }),
]);

export const claudeDriver: Driver = {
  credential: (env) => CREDENTIALS.find((name) => env[name]) ?? "login",

  login: claudeLogin,

  tellsQuota: ["login", "CLAUDE_CODE_OAUTH_TOKEN"],

  sandboxGap: (_command, env) => claudeSandboxGap(env),

  open: (turn) => new ClaudeDialogue(turn),
};

/** The permission mode is always stated: it is not kept on resume, and its default asks a model. */
function permissionArgs({ permissions, allow }: Agent): string[] {
  const edits = ["--permission-mode", "acceptEdits", "--allowedTools"];
  switch (permissions) {
    case "sandboxed":
      return [...edits, "Bash"];
    case "allowlist":
      return [
        ...edits,
        "Read",
        ...allow.flatMap((words) => [`Bash(${words})`, `Bash(${words} *)`]),
      ];
    case "full":
      // Claude Code refuses to bypass permissions as root.
      return process.getuid?.() === 0
        ? [...edits, "Bash", "Read", "Edit", "Write", "WebFetch", "WebSearch"]
        : ["--permission-mode", "bypassPermissions"];
  }
}

/** For a turn, headless or not. They end with the tools that it may not use, so more can follow. */
export function claudeFlags(turn: Turn, sessionId: string, hooks: Hooks = {}): string[] {
  const { agent, session, documentsDir } = turn;
  const settings = {
    ...(agent.permissions === "sandboxed" && { sandbox: claudeSandbox(turn.reach) }),
    // The terminal UI would ask at each start about a folder that a flag adds.
    ...(agent.pane && { permissions: { additionalDirectories: [documentsDir] } }),
  };
  return [
    ...[session ? "--resume" : "--session-id", sessionId],
    ...(agent.model ? ["--model", agent.model] : []),
    ...(agent.effort ? ["--effort", agent.effort] : []),
    ...(agent.pane ? [] : ["--add-dir", ...otherFolders(turn)]),
    ...permissionArgs(agent),
    ...claudeArgs(turn, settings, hooks),
    ...["--disallowedTools", "Bash(git push)", "Bash(git push *)"],
  ];
}

/** Plain input is text alone, so a prompt with images is sent as a message. */
function messageOf({ prompt, images = [] }: Turn): object {
  const shown = images.map(({ mediaType, data }) => ({
    type: "image",
    source: { type: "base64", media_type: mediaType, data },
  }));
  const content = [...shown, { type: "text", text: prompt }];
  return { type: "user", message: { role: "user", content } };
}

class ClaudeDialogue implements Dialogue {
  readonly sessionId: string;
  readonly args: readonly string[];
  readonly env: NodeJS.ProcessEnv;
  readonly stdin?: string;
  readonly #turn: Turn;
  readonly #lines = new JsonLines(lineSchema, (line) => this.#read(line));
  #result: z.infer<typeof resultSchema> | null = null;
  #model: string | null = null;
  #soFar = NO_USAGE;
  #limitedUntilMs: number | undefined;
  readonly #tools = new Set<string>();

  constructor(turn: Turn) {
    const { session, maxUsd } = turn;
    this.#turn = turn;
    this.sessionId = session?.id ?? randomUUID();
    this.env = claudeEnv(turn);
    if (turn.images?.length) this.stdin = `${JSON.stringify(messageOf(turn))}\n`;
    this.args = [
      ...["--print", "--output-format", "stream-json", "--verbose", "--include-partial-messages"],
      ...(this.stdin ? ["--input-format", "stream-json"] : []),
      // Its cost is told only at the end, so only it can stop a turn at a sum of money.
      ...(maxUsd === null ? [] : ["--max-budget-usd", String(Math.max(1e-6, roundUsd(maxUsd)))]),
      ...claudeFlags(turn, this.sessionId),
      "AskUserQuestion",
    ];
  }

  get openTools(): number {
    return this.#tools.size;
  }

  hear(stdout: string): void {
    this.#lines.add(stdout);
  }

  async conclude({ stderr }: { stderr: string }): Promise<Conclusion> {
    const noResult = this.#lines.finish();
    const result = this.#result;
    // `usage` covers this turn, but the cost covers the whole session.
    const before = Number(this.#turn.session?.carry.costUsd ?? 0);
    const total = result?.total_cost_usd ?? null;
    const costUsd = total === null ? null : roundUsd(total >= before ? total - before : total);
    return {
      problem: this.#problem(noResult, stderr),
      finished: result?.is_error === false,
      reply: result?.result ?? "",
      usage: result?.usage ? { ...addUsage(NO_USAGE, result.usage), costUsd } : null,
      model: this.#model,
      denials: (result?.permission_denials ?? []).map((it) =>
        describe(it.tool_name, it.tool_input),
      ),
      carry: { costUsd: total || before },
    };
  }

  #problem(noResult: TurnProblem, stderr: string): TurnProblem | null {
    const result = this.#result;
    // `subtype` says "success" even for an API error. Only `is_error` tells.
    if (result && !result.is_error) return null;
    const detail = result
      ? (result.result ?? result.errors?.join("; ") ?? "")
      : lastLines(stderr, 3);
    if (/No conversation found/.test(detail)) return { end: "lost", code: "session_lost", detail };
    if (result?.subtype === "error_max_budget_usd")
      return { end: "interrupted", code: "budget_spent", detail };
    if (!result) return noResult;
    const status = this.#limitedUntilMs ? 429 : result.api_error_status;
    return { ...apiProblem(detail, status), untilMs: this.#limitedUntilMs };
  }

  #read(line: z.infer<typeof lineSchema>): void {
    const { listener } = this.#turn;
    switch (line.type) {
      case "result":
        this.#result = line;
        break;
      case "system":
        requireServers(this.#turn, line.mcp_servers);
        if (line.subtype === "api_retry")
          listener.action("The API failed; Claude Code is retrying");
        if (line.subtype === "model_fallback") {
          listener.note({
            code: "model_fallback",
            message: "Claude Code fell back to another model.",
          });
        }
        break;
      case "assistant": {
        const { model, content } = line.message;
        if (model !== "<synthetic>" && !line.parent_tool_use_id) this.#model = model;
        for (const { id, text, name, input } of content) {
          if (id && name) this.#tools.add(id);
          if (name) listener.action(describe(name, input));
          else if (text) listener.output(text);
        }
        break;
      }
      case "user":
        for (const { tool_use_id = "" } of line.message.content) this.#tools.delete(tool_use_id);
        break;
      case "rate_limit_event": {
        const { status, resetsAt, isUsingOverage, unifiedWindows } = line.rate_limit_info;
        for (const quota of quotasIn(unifiedWindows)) listener.quota(quota);
        const untilMs = resetsAt ? resetsAt * 1000 : undefined;
        this.#limitedUntilMs = status === "rejected" && !isUsingOverage ? untilMs : undefined;
        if (!isUsingOverage) break;
        if (this.#turn.agent.terms?.allowOverage) {
          listener.note({
            code: "overage",
            message: "The account is past its plan, and pays for overage as the config allows.",
          });
        } else {
          listener.stop({
            end: "limited",
            code: "usage_limit",
            detail: "it would now pay for overage",
            untilMs,
            overage: true,
          });
        }
        break;
      }
      case "stream_event": {
        const { event } = line;
        // A message's input is known at its start, and its output at its end.
        if (event.type === "message_start") {
          this.#soFar = addUsage(this.#soFar, { ...event.message.usage, output_tokens: 0 });
        } else {
          this.#soFar = addUsage(this.#soFar, { output_tokens: event.usage.output_tokens });
          listener.usage(this.#soFar, this.#model);
        }
      }
    }
  }
}

function quotasIn(windows: Record<string, z.infer<typeof windowSchema> | null>): Quota[] {
  return Object.entries(windows).flatMap(([name, window]) => {
    if (!window) return [];
    const limit = name.replace("five_hour", "5-hour").replace("seven_day", "7-day");
    return {
      limit: limit.replaceAll("_", " "),
      // 0.29 * 100 is just under 29.
      percent: Math.round(window.utilization * 1000) / 10,
      resetsAt: window.resetsAt * 1000,
      toldAt: Date.now(),
    };
  });
}

export function addUsage(usage: Usage, more: z.infer<typeof usageSchema>): Usage {
  const input = (more.input_tokens ?? 0) + (more.cache_creation_input_tokens ?? 0);
  return {
    inputTokens: usage.inputTokens + input,
    cachedTokens: usage.cachedTokens + (more.cache_read_input_tokens ?? 0),
    outputTokens: usage.outputTokens + (more.output_tokens ?? 0),
    costUsd: null,
  };
}

function describe(tool: string, input: Record<string, unknown>): string {
  const subject =
    input.command ?? input.file_path ?? input.pattern ?? input.url ?? input.description;
  const words = typeof subject === "string" ? subject : "";
  return clip(tool === "Bash" ? `$ ${words}` : `${tool} ${words}`, 200);
}
