const { createInterface } = require("node:readline");

// An MCP server with one tool, which says back what it was given and what keys it can see.

const RESULTS = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "echo", version: "1" },
  }),
  "tools/list": () => ({
    tools: [
      { name: "say", inputSchema: { type: "object", properties: { word: { type: "string" } } } },
    ],
  }),
  "tools/call": ({ arguments: { word } }) => ({
    content: [{ type: "text", text: `${word}, with ${process.env.MY_KEY ?? "no key"}` }],
  }),
};

/** The reply to a message, or nothing for a notification. */
exports.answer = (text) => {
  const { id, method, params } = JSON.parse(text);
  return id === undefined
    ? ""
    : JSON.stringify({ jsonrpc: "2.0", id, result: RESULTS[method](params) });
};

if (require.main === module) {
  createInterface({ input: process.stdin }).on("line", (line) => {
    const reply = exports.answer(line);
    if (reply) console.log(reply);
  });
}
