import { exported, filled, referencesIn } from "../process/variables.ts";
import type { Turn } from "./driver.ts";
import { equippedEnv } from "./tool-settings.ts";

/** Codex has no way to offer no tool at all, so it loses those that reach anything. */
const NO_TOOLS = [
  "features.shell_tool=false",
  "features.view_image=false",
  'web_search="disabled"',
];

/** A step's equipment as Codex's flags and variables. No secret stands among the flags. */
export function equipCodex(turn: Turn): { args: string[]; env: NodeJS.ProcessEnv } {
  const { tools, mcp = {} } = turn.agent.equipment ?? {};
  const env = equippedEnv(turn);
  const flags = (settings: string[]): string[] => settings.flatMap((it) => ["-c", it]);
  if (tools?.length === 0) return { args: flags(NO_TOOLS), env };

  const settings: string[] = [];
  for (const [name, server] of Object.entries(mcp)) {
    // JSON's strings and lists are TOML's too.
    const set = (key: string, value: unknown): number =>
      settings.push(`mcp_servers.${name}.${key}=${JSON.stringify(value)}`);
    set("required", true);
    set("default_tools_approval_mode", "approve");
    if ("url" in server) {
      set("url", server.url);
      for (const [header, value] of Object.entries(filled(server.headers, turn.env))) {
        const variable = `DROVER_HEADER_${settings.length}`;
        env[variable] = value;
        set(`env_http_headers.${header}`, variable);
      }
    } else {
      set("command", "/bin/sh");
      set("args", [
        "-c",
        [...exported(server.env), 'exec "$@"'].join(" "),
        "sh",
        ...server.command,
      ]);
      set("env_vars", [...referencesIn(server.env), ...Object.keys(equippedEnv(turn))]);
    }
  }
  return { args: flags(settings), env };
}
