import type { Command } from "commander";

/** The commands that an agent may run. A new command is refused until it is listed here. */
const OPEN = new Set([
  ...["ls", "show", "logs", "report", "stats", "validate", "graph", "completion", "__complete"],
  ...["change list", "change diff", "change history", "change refresh", "backlog list"],
  ...["config list", "config get", "queue status", "loop validate", "note list", "watch list"],
  ...[
    "operator status",
    "operator state",
    "operator log",
    "operator unit",
    "pane map",
    "pane questions",
  ],
  // It asks the same question of each tool that is called.
  "mcp",
]);

/** Its name as it is typed, if agents may not run it. */
export function closedToAgents(command: Command): string | null {
  const name = nameOf(command);
  return OPEN.has(name) ? null : name;
}

function nameOf(command: Command): string {
  const { parent } = command;
  return parent?.parent ? `${nameOf(parent)} ${command.name()}` : command.name();
}
