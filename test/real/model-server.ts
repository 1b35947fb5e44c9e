import { createServer } from "node:http";

// A scripted model on loopback that speaks enough of Anthropic's Messages and OpenAI's Responses
// for the real agent programs. Each reply is chosen from the request alone: the script sees the
// turn's prompt and the results of the commands run so far, and answers {run}, {say} or {status}.
// For Claude Code it can also answer {tool, input}.

export const TOKENS_PER_REQUEST = { input: 1000, output: 100 };

const textOf = (content) =>
  typeof content === "string" ? content : (content ?? []).map((part) => part.text ?? "").join("\n");

/** Both wire formats as one list of {prompt} and {result} entries. */
function conversation(body) {
  if (body.messages) {
    return body.messages
      .filter((message) => message.role === "user")
      .flatMap(({ content }) => (typeof content === "string" ? [{ text: content }] : content))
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

function anthropicEvents(reply, model, id) {
  const { tool, input } = reply.run ? { tool: "Bash", input: { command: reply.run } } : reply;
  const [block, delta] = tool
    ? [
        { type: "tool_use", id: `toolu_${id}`, name: tool, input: {} },
        { type: "input_json_delta", partial_json: JSON.stringify(input) },
      ]
    : [
        { type: "text", text: "" },
        { type: "text_delta", text: reply.say },
      ];
  const usage = { input_tokens: TOKENS_PER_REQUEST.input, output_tokens: 1 };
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

function openAiEvents(reply, model, id) {
  const item = reply.run
    ? {
        type: "function_call",
        call_id: `call_${id}`,
        name: "exec_command",
        arguments: JSON.stringify({ cmd: reply.run, login: false, yield_time_ms: 30_000 }),
      }
    : {
        type: "message",
        id: `msg_${id}`,
        role: "assistant",
        content: [{ type: "output_text", text: reply.say }],
      };
  const usage = {
    input_tokens: TOKENS_PER_REQUEST.input,
    output_tokens: TOKENS_PER_REQUEST.output,
    total_tokens: TOKENS_PER_REQUEST.input + TOKENS_PER_REQUEST.output,
  };
  return [
    { type: "response.created", response: { id: `resp_${id}`, model } },
    { type: "response.output_item.done", item },
    { type: "response.completed", response: { id: `resp_${id}`, model, usage } },
  ];
}

/** `isPrompt` tells Drover's prompts from the reminders that the programs add as user messages. */
export async function startModelServer({ script, isPrompt }) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = JSON.parse(Buffer.concat(await request.toArray()).toString() || "{}");
    if (!body.messages && !body.input) return response.writeHead(404).end();

    const entries = conversation(body);
    const prompts = entries.filter((entry) => entry.prompt && isPrompt(entry.prompt));
    const results = entries
      .slice(entries.indexOf(prompts.at(-1)) + 1)
      .flatMap((entry) => entry.result ?? []);
    const turn = {
      model: body.model,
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
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of (body.messages ? anthropicEvents : openAiEvents)(reply, body.model, id)) {
      response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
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
