import { json } from "node:stream/consumers";
import { errorMessage } from "../../../kernel/errors.ts";
import { runLoop } from "./loop.ts";
import { statusOf } from "./model.ts";
import type { Job, Tell } from "./protocol.ts";

// The program that the api driver starts for each turn.

/** Anything shorter is a placeholder for a local server, and would match ordinary words. */
const SHORTEST_SECRET = 12;

const job = (await json(process.stdin)) as Job;

/** An endpoint may quote the key in its refusal, and what is told here is stored. */
const tell: Tell = (line) => {
  const text = JSON.stringify(line);
  const secret = job.key && job.key.length >= SHORTEST_SECRET ? job.key : null;
  process.stdout.write(`${secret ? text.replaceAll(secret, "[key]") : text}\n`);
};

globalThis.AI_SDK_LOG_WARNINGS = false;
try {
  await runLoop(job, tell);
} catch (error) {
  tell({ type: "failure", detail: errorMessage(error), status: statusOf(error) });
}
// An MCP server or an idle connection would keep the process alive.
process.stdout.write("", () => process.exit(0));
