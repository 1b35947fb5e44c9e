import { createServer } from "node:http";

// A scripted model on loopback that speaks enough of Anthropic's Messages, OpenAI's Responses and
// Chat Completions, and Gemini's API for real clients. Each reply is chosen from the request alone:
// the script sees the turn's prompt and the results of the tools run so far, and answers {run},
// {tool, input}, {say} or {status}. It may add `cached` input tokens, or `cut` the stream short.

export const TOKENS_PER_REQUEST = { input: 1000, output: 100 };

const textOf = (content) =>
  typeof content === "string" ? content : (content ?? []).map((part) => part.text ?? "").join("\n");

/** Any wire format as one list of {prompt} and {result} entries. */
function conversation(body) {
  if (body.contents) {
    return body.contents
      .filter(({ role }) => role === "user")
      .flatMap(({ parts }) => parts)
      .map(({ text, functionResponse }) =>
        functionResponse
          ? { result: Object.values(functionResponse.response).join("\n") }
          : { prompt: text ?? "" },
      );
  }
  if (body.messages) {
    return body.messages
      .filter(({ role }) => role === "user" || role === "tool")
      .flatMap(({ role, content }) => {
        if (role === "tool") return [{ type: "tool_result", content }];
        return typeof content === "string" ? [{ text: content }] : content;
      })
      .map((part) =>
        part.type === "tool_result"
          ? { result: textOf(part.content) }
          : { prompt: part.text ?? "" },
      );
  }
  return body.input.flatMap((item) => {
    if (item.type === "function_call_output") return [{ result: textOf(item.output) }];
    return item.role === "user" ? [{ prompt: textOf(item.content) }] : [];
  });
}

function anthropicEvents({ tool, input, say, cached = 0 }, model, id) {
  const [block, delta] = tool
    ? [
        { type: "tool_use", id: `toolu_${id}`, name: tool, input: {} },
        { type: "input_json_delta", partial_json: JSON.stringify(input) },
      ]
    : [
        { type: "text", text: "" },
        { type: "text_delta", text: say },
      ];
  const usage = {
    input_tokens: TOKENS_PER_REQUEST.input,
    cache_read_input_tokens: cached,
    output_tokens: 1,
  };
  const message = {
    id: `msg_${id}`,
    type: "message",
    role: "assistant",
    model,
    content: [],
    usage,
  };
  return [
    { type: "message_start", message },
    { type: "content_block_start", index: 0, content_block: block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    {
      type: "message_delta",
      delta: { stop_reason: tool ? "tool_use" : "end_turn" },
      usage: { output_tokens: TOKENS_PER_REQUEST.output },
    },
    { type: "message_stop" },
  ];
}

function responsesEvents({ tool, input, say, cached = 0 }, model, id) {
  const item = tool
    ? {
        type: "function_call",
        id: `fc_${id}`,
        call_id: `call_${id}`,
        name: tool,
        arguments: JSON.stringify(input),
        status: "completed",
      }
    : {
        type: "message",
        id: `msg_${id}`,
        role: "assistant",
        content: [{ type: "output_text", text: say }],
      };
  const usage = {
    input_tokens: TOKENS_PER_REQUEST.input + cached,
    input_tokens_details: { cached_tokens: cached },
    output_tokens: TOKENS_PER_REQUEST.output,
    total_tokens: TOKENS_PER_REQUEST.input + cached + TOKENS_PER_REQUEST.output,
  };
  const response = { id: `resp_${id}`, created_at: 1, model };
  return [
    { type: "response.created", response },
    { type: "response.output_item.added", output_index: 0, item: { ...item, content: [] } },
    ...(tool
      ? []
      : [{ type: "response.output_text.delta", item_id: item.id, output_index: 0, delta: say }]),
    { type: "response.output_item.done", output_index: 0, item },
    { type: "response.completed", response: { ...response, usage } },
  ];
}

function chatEvents({ tool, input, say, cached = 0, finish, uncounted }, model, id) {
  const call = { name: tool, arguments: JSON.stringify(input) };
  const delta = tool
    ? { tool_calls: [{ index: 0, id: `call_${id}`, type: "function", function: call }] }
    : { content: say };
  const usage = {
    prompt_tokens: TOKENS_PER_REQUEST.input + cached,
    prompt_tokens_details: { cached_tokens: cached },
    completion_tokens: TOKENS_PER_REQUEST.output,
  };
  return [
    { choices: [{ index: 0, delta: { role: "assistant", ...delta } }] },
    {
      choices: [{ index: 0, delta: {}, finish_reason: finish ?? (tool ? "tool_calls" : "stop") }],
      ...(!uncounted && { usage }),
    },
  ].map((chunk) => ({ id: `chat_${id}`, created: 1, model, ...chunk }));
}

function geminiEvents({ tool, input, say, cached = 0 }, model) {
  const part = tool ? { functionCall: { name: tool, args: input } } : { text: say };
  const usageMetadata = {
    promptTokenCount: TOKENS_PER_REQUEST.input + cached,
    cachedContentTokenCount: cached,
    candidatesTokenCount: TOKENS_PER_REQUEST.output,
  };
  const candidate = { content: { role: "model", parts: [part] }, finishReason: "STOP" };
  return [{ candidates: [candidate], usageMetadata, modelVersion: model }];
}

function eventsFor(url, body) {
  if (body.contents) return geminiEvents;
  if (body.input) return responsesEvents;
  return url.includes("/chat/") ? chatEvents : anthropicEvents;
}

const toolNames = ({ tools = [] }) =>
  tools.flatMap((it) => it.functionDeclarations ?? it.function ?? it).map(({ name }) => name);

/** A call of whichever shell tool the client has. */
function shellCall(command, { tools, body }) {
  const tool = ["shell", "bash", "run_shell_command"].find((name) => tools.includes(name));
  if (tool) return { tool, input: { command, ...(tool === "bash" && { description: "Run it" }) } };
  return body.input
    ? { tool: "exec_command", input: { cmd: command, login: false, yield_time_ms: 30_000 } }
    : { tool: "Bash", input: { command } };
}

/** `isPrompt` tells Drover's prompts from the reminders that the programs add as user messages. */
export async function startModelServer({ script, isPrompt }) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = JSON.parse(Buffer.concat(await request.toArray()).toString() || "{}");
    if (!body.messages && !body.input && !body.contents) return response.writeHead(404).end();

    const entries = conversation(body);
    const prompts = entries.filter((entry) => entry.prompt && isPrompt(entry.prompt));
    const results = entries
      .slice(entries.indexOf(prompts.at(-1)) + 1)
      .flatMap((entry) => entry.result ?? []);
    const turn = {
      model: body.model ?? /models\/([^:]+)/.exec(request.url)?.[1],
      tools: toolNames(body),
      headers: request.headers,
      prompts: prompts.map((entry) => entry.prompt),
      results,
      body,
    };
    const id = requests.push(turn);
    const reply = prompts.length > 0 ? await script(turn) : { say: "ok" };

    if (reply.status) {
      response.writeHead(reply.status, { "content-type": "application/json", ...reply.headers });
      return response.end(JSON.stringify({ type: "error", error: reply.error }));
    }
    response.writeHead(200, { "content-type": "text/event-stream", ...reply.headers });
    const said = { ...reply, ...(reply.run && shellCall(reply.run, turn)) };
    const events = eventsFor(request.url, body)(said, turn.model, id);
    for (const event of reply.cut ? events.slice(0, Math.ceil(events.length / 2)) : events) {
      const name = event.type ? `event: ${event.type}\n` : "";
      response.write(`${name}data: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
