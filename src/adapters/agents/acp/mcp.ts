import { type McpServer, RequestError } from "@agentclientprotocol/sdk";
import type { Variables } from "../../../steps/tool-settings.ts";
import { filled } from "../../process/variables.ts";
import type { Turn } from "../driver.ts";

/** The step's MCP servers, as the protocol lists them. Only those on stdio must be supported. */
export function mcpServers({ agent, env }: Turn, speaksHttp: boolean): McpServer[] {
  const { tools, mcp = {} } = agent.equipment ?? {};
  const pairs = (variables: Variables | undefined): { name: string; value: string }[] =>
    Object.entries(filled(variables, env)).map(([name, value]) => ({ name, value }));
  return Object.entries(tools?.length === 0 ? {} : mcp).map(([name, server]): McpServer => {
    if ("command" in server) {
      // The protocol wants an absolute path, and `env` looks the program up.
      return { name, command: "/usr/bin/env", args: [...server.command], env: pairs(server.env) };
    }
    if (speaksHttp) return { type: "http", name, url: server.url, headers: pairs(server.headers) };
    throw new RequestError(
      0,
      `it takes no MCP server on HTTP. Remove ${name}, or use another agent.`,
    );
  });
}
