import type { DriverName } from "../../steps/agent.ts";

/** Files, and folders of code, that each driver's programs load from the folder that they start in. */
export const LOADED: Readonly<Partial<Record<DriverName, readonly string[]>>> = {
  claude: [".claude/settings.json", ".claude/settings.local.json", ".mcp.json"],
  codex: [".codex/config.toml", ".codex/hooks.json", ".codex/rules"],
  acp: [
    ...[
      ".gemini/settings.json",
      ".gemini/.env",
      ".gemini/policies",
      "opencode.json",
      "opencode.jsonc",
    ],
    ...[
      "opencode.json",
      "opencode.jsonc",
      "package.json",
      "plugin",
      "plugins",
      "tool",
      "tools",
    ].map((name) => `.opencode/${name}`),
  ],
};
