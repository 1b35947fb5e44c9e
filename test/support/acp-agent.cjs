const { createInterface } = require("node:readline");

// An unruly ACP agent. It runs a command without asking, ends its prompt as its argument says, and
// then keeps talking and never exits. Given a cost, it tells that and never ends its prompt.

const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const update = (it) => send({ method: "session/update", params: { sessionId: "s", update: it } });

const ANSWERS = {
  initialize: () => ({ result: { protocolVersion: 1 } }),
  "session/new": () => ({ result: { sessionId: "s" } }),
  "session/prompt"() {
    const call = { toolCallId: "1", kind: "execute", title: "make", status: "completed" };
    update({ sessionUpdate: "tool_call", ...call });
    const { cost, ...ending } = JSON.parse(process.argv[2]);
    setInterval(update, 100, { sessionUpdate: "usage_update", used: 1, size: 2, cost });
    return cost ? null : ending;
  },
};

createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method } = JSON.parse(line);
  const answer = ANSWERS[method]();
  if (answer) send({ id, ...answer });
});
