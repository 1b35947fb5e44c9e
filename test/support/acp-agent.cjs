const { createInterface } = require("node:readline");

// An unruly ACP agent. It runs a command without asking, ends its prompt as its argument says, and
// then keeps talking and never exits.

const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const update = (it) => send({ method: "session/update", params: { sessionId: "s", update: it } });

const ANSWERS = {
  initialize: () => ({ result: { protocolVersion: 1 } }),
  "session/new": () => ({ result: { sessionId: "s" } }),
  "session/prompt"() {
    const call = { toolCallId: "1", kind: "execute", title: "make", status: "completed" };
    update({ sessionUpdate: "tool_call", ...call });
    setInterval(update, 100, { sessionUpdate: "usage_update", used: 1, size: 2 });
    return JSON.parse(process.argv[2]);
  },
};

createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method } = JSON.parse(line);
  send({ id, ...ANSWERS[method]() });
});
