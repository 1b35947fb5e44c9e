import { jsonSchema } from "ai";
import { z } from "zod";
import { errorMessage } from "../../../kernel/errors.ts";
import type { McpServer } from "../../../steps/tool-settings.ts";
import { filled } from "../../process/variables.ts";
import type { Job } from "./protocol.ts";
import type { Tool, Tools } from "./tool.ts";

const START_TIMEOUT_MS = 60_000;
const CALL_TIMEOUT_MS = 600_000;
/** The most that the model APIs take. */
const MAX_NAME_CHARS = 64;

const resultSchema = z.object({
  content: z.array(z.object({ type: z.string(), text: z.string().optional() })).default([]),
  structuredContent: z.unknown().optional(),
  isError: z.boolean().optional(),
});

/** The tools of every configured server. A turn does not go on without one of them. */
export async function mcpTools({ api, cwd }: Job): Promise<Tools> {
  const lists = Object.entries(api.mcp).map(([name, server]) =>
    connect(name, server, cwd).catch((error: unknown) => {
      throw new Error(
        `the MCP server ${name} did not start (${errorMessage(error)}). Fix it, or remove it from the settings.`,
      );
    }),
  );
  return Object.fromEntries((await Promise.all(lists)).flat());
}

async function connect(name: string, server: McpServer, cwd: string): Promise<[string, Tool][]> {
  const { createMCPClient } = await import("@ai-sdk/mcp");
  const { Experimental_StdioMCPTransport: Stdio } = await import("@ai-sdk/mcp/mcp-stdio");
  const [command = "", ...args] = "command" in server ? server.command : [];
  const own = filled("url" in server ? server.headers : server.env, process.env);
  const env = { ...(process.env as Record<string, string>), ...own };
  const options = { signal: AbortSignal.timeout(START_TIMEOUT_MS) };
  const client = await createMCPClient({
    clientName: "drover",
    transport:
      "url" in server
        ? { type: "http", url: server.url, headers: own }
        : new Stdio({ command, args, cwd, env }),
    initializationOptions: options,
  });

  const tools: [string, Tool][] = [];
  let cursor: string | undefined;
  do {
    const page = await client.listTools({ params: cursor ? { cursor } : undefined, options });
    cursor = page.nextCursor;
    const remotes = client.toolsFromDefinitions(page);
    for (const { name: remote, description = "", inputSchema } of page.tools) {
      const tool: Tool = {
        description,
        inputSchema: jsonSchema({ properties: {}, ...inputSchema } as object),
        label: () => `${name} ${remote}`,
        async run(input) {
          const abortSignal = AbortSignal.timeout(CALL_TIMEOUT_MS);
          return textOf(
            await remotes[remote]?.execute(input, {
              toolCallId: remote,
              messages: [],
              abortSignal,
            }),
          );
        },
      };
      tools.push([`${name}__${remote}`.replace(/[^\w-]/g, "_").slice(0, MAX_NAME_CHARS), tool]);
    }
  } while (cursor);
  return tools;
}

function textOf(result: unknown): string {
  const { content, structuredContent, isError } = resultSchema.parse(result);
  const parts = content.map(({ type, text }) => text ?? `[${type} left out]`);
  const text = parts.join("\n") || JSON.stringify(structuredContent ?? null);
  if (isError) throw new Error(text);
  return text;
}
