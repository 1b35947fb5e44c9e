import { finished } from "node:stream/promises";
import { openApp } from "../../app/open.ts";
import { KINDS } from "../../features/all.ts";
import { allOperations } from "../../operations/table.ts";
import { serveMcp } from "../../server/mcp.ts";
import { EXIT, type Invocation } from "../invocation.ts";
import { untilSignalled } from "../signals.ts";

export async function mcp(invocation: Invocation): Promise<number> {
  if (process.stdin.isTTY)
    invocation.tell([
      "This speaks MCP on stdin and stdout, and is for an agent to start. For Claude Code:",
      "  claude mcp add drover -- drover mcp",
    ]);
  const gone = Promise.race([untilSignalled(), finished(process.stdin).catch(() => {})]);
  await serveMcp(openApp(invocation, { handsOver: true }), await allOperations(KINDS), gone);
  // A call that only waits for a run has nobody left to answer.
  return process.exit(EXIT.succeeded);
}
