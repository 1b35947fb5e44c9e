import { readFile } from "node:fs/promises";
import { type CallToolResult, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";
import { packageFile } from "../adapters/files/package-file.ts";
import { refuseAgents } from "../app/agent-guard.ts";
import type { App } from "../app/app.ts";
import { packageVersion } from "../app/home.ts";
import { explain, InputError } from "../kernel/errors.ts";
import { isRecord } from "../kernel/record.ts";
import { type Endpoint, isRead } from "../operations/table.ts";

const LIST_LIMIT = 10;

const confirm = z
  .boolean()
  .optional()
  .describe("True only once the person has read what the call without it says, and agreed");

/** For each call that waits for its confirmation, what it said that it would do. */
type Cautioned = Map<string, string>;

/** Resolves when the client has gone and its calls have ended. Runs go on in their background runners. */
export async function serveMcp(
  app: App,
  operations: readonly Endpoint[],
  gone: Promise<unknown>,
): Promise<void> {
  const commands = new Set<Promise<unknown>>();
  const handle = serveStdio(await mcpServers(app, operations, commands));
  await gone;
  await Promise.all(commands);
  await handle.close();
}

/** Gives what makes a server for a connection. `commands` holds the calls that change something, while they last. */
export async function mcpServers(
  app: App,
  operations: readonly Endpoint[],
  commands: Set<Promise<unknown>>,
): Promise<() => McpServer> {
  const instructions = await readFile(packageFile("prompts", "mcp-instructions.md"), "utf8");
  const cautioned: Cautioned = new Map();
  return () => {
    const server = new McpServer({ name: "drover", version: packageVersion() }, { instructions });
    for (const operation of operations.filter(({ tool }) => tool !== false)) {
      const { name, summary, input, caution, destructive = false } = operation;
      const config = {
        description: `${summary}.${destructive ? " It needs the person's confirmation." : ""}`,
        inputSchema: caution ? input.extend({ confirm }) : input,
        annotations: { readOnlyHint: isRead(operation), destructiveHint: destructive },
      };
      server.registerTool(name, config, (given: Record<string, unknown>) => {
        const result = call(app, operation, given, cautioned);
        if (!isRead(operation)) commands.add(result);
        return result.finally(() => commands.delete(result));
      });
    }
    return server;
  };
}

async function call(
  app: App,
  operation: Endpoint,
  { confirm: confirmed, ...input }: Record<string, unknown>,
  cautioned: Cautioned,
): Promise<CallToolResult> {
  try {
    // A step's agent may have been given its user's MCP servers, this one among them.
    await refuseAgents(app, operation);
    // The person agreed to what they were shown, so a call that would now do more asks again.
    const key = JSON.stringify([operation.name, input]);
    const agreed = confirmed === true ? cautioned.get(key) : null;
    cautioned.delete(key);
    const caution = agreed !== undefined && (await operation.caution?.(app, input));
    if (caution && caution !== agreed) {
      cautioned.set(key, caution);
      const message = `Nothing was done yet.\n${caution}\nShow that to the person. If they agree, call again with confirm: true.`;
      throw new InputError("confirmation_needed", message);
    }
    const isList = isRead(operation) && "limit" in operation.input.shape;
    const reply = await operation.respond(app, { ...(isList && { limit: LIST_LIMIT }), ...input });
    return result(shortened(reply) as Record<string, unknown>);
  } catch (error) {
    return { ...result({ error: explain(error) }), isError: true };
  }
}

function result(document: Record<string, unknown>): CallToolResult {
  return {
    content: [{ type: "text", text: JSON.stringify(document) }],
    structuredContent: document,
  };
}

/**
 * A reply goes into a model's context. So a run has no `question`, which repeats the first of its
 * `questions`, and has its `files` only where it is given in full.
 */
function shortened(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(shortened);
  if (!isRecord(value)) return value;
  const isRun = "kind" in value && "children" in value;
  const leftOut = isRun ? ["question", ...("steps" in value ? [] : ["files"])] : [];
  const kept = Object.entries(value).filter(([name]) => !leftOut.includes(name));
  return Object.fromEntries(kept.map(([name, it]) => [name, shortened(it)]));
}
