const { createInterface } = require("node:readline");

// An MCP server on stdio with one tool, which says back what it was given and what keys it can see.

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

createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined)
    console.log(JSON.stringify({ jsonrpc: "2.0", id, result: RESULTS[method](params) }));
});
