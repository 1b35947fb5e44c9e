import type { TerminalUi } from "../../steps/agent.ts";
import type { AgentState } from "../../steps/pane-prompt.ts";
import { hashOf } from "../files/store.ts";

// Hooks are shell, because starting Node at each tool call would slow the agent down.

/** The tmux channel on which hooks wake the operator. */
export const BELL = "drover";

export const STATE_OPTION = "@drover_agent_state";

/** Names the file to which a worker's hooks add the start and the end of each turn. */
export const EVENTS_VARIABLE = "DROVER_TURN_EVENTS";

type Hook = readonly [event: string, state: AgentState, matcher?: string];

const EVENTS: Readonly<Record<Exclude<TerminalUi, "opencode">, readonly Hook[]>> = {
  claude: [
    ["SessionStart", "idle", "startup|resume|clear"],
    ["UserPromptSubmit", "active"],
    ["PermissionRequest", "waiting"],
    ["PostToolUse", "active"],
    ["Stop", "idle"],
    ["StopFailure", "idle"],
  ],
  codex: [
    ["UserPromptSubmit", "active"],
    ["PermissionRequest", "waiting"],
    ["PreToolUse", "waiting", "request_user_input"],
    ["PostToolUse", "active"],
    ["Stop", "idle"],
  ],
  gemini: [
    ["SessionStart", "idle"],
    ["BeforeAgent", "active"],
    ["Notification", "waiting"],
    ["AfterTool", "active"],
    ["AfterAgent", "idle"],
  ],
};

const TURN_EVENTS = /^(UserPromptSubmit|Stop|StopFailure|BeforeAgent|AfterAgent)$/;

function stateCommand(state: AgentState): string {
  const set = `tmux set-option -p -t "$TMUX_PANE" ${STATE_OPTION} "${state}:$(command -p date +%s)"`;
  const ring = state === "active" ? "" : ` \\; wait-for -S ${BELL}`;
  return `[ -z "$TMUX_PANE" ] || ${set}${ring} >/dev/null 2>&1 || true`;
}

function commandFor([event, state]: Hook): string {
  const file = `"$${EVENTS_VARIABLE}"`;
  const record = `[ -z ${file} ] || { command -p cat; echo; } >> ${file}; `;
  return `${TURN_EVENTS.test(event) ? record : ""}${stateCommand(state)}`;
}

export interface HookGroup {
  readonly matcher?: string;
  readonly hooks: readonly { readonly type: "command"; readonly command: string }[];
}

/** The `hooks` of a settings file. Three of the programs share its shape. */
export function hookSettings(program: keyof typeof EVENTS): Record<string, HookGroup[]> {
  const groups = EVENTS[program].map((hook) => {
    const [event, , matcher] = hook;
    const hooks = [{ type: "command", command: commandFor(hook) }];
    return [event, [{ ...(matcher && { matcher }), hooks }]];
  });
  return Object.fromEntries(groups);
}

/**
 * Codex asks before it runs a hook whose hash it has not stored. These flags give it the hashes of
 * Drover's own, and so vouch for no other. If it hashes otherwise one day, it asks a person.
 */
export function codexHookArgs(): string[] {
  const trusted: string[] = [];
  const settings = EVENTS.codex.map((hook) => {
    const [event, , matcher] = hook;
    const command = commandFor(hook);
    const name = event.replace(/\B[A-Z]/g, "_$&").toLowerCase();
    const hooks = [{ async: false, command, timeout: 600, type: "command" }];
    const identity = JSON.stringify({ event_name: name, hooks, matcher });
    const hash = hashOf(identity);
    trusted.push(`"/<session-flags>/config.toml:${name}:0:0"={trusted_hash="sha256:${hash}"}`);
    const only = matcher ? `matcher="${matcher}",` : "";
    return `hooks.${event}=[{${only}hooks=[{type="command",command=${JSON.stringify(command)}}]}]`;
  });
  return [...settings, `hooks.state={${trusted.join(",")}}`].flatMap((it) => ["-c", it]);
}

export function opencodePlugin(): string {
  const commands = {
    busy: stateCommand("active"),
    "permission.asked": stateCommand("waiting"),
    "question.asked": stateCommand("waiting"),
    "session.idle": stateCommand("idle"),
  };
  return `import { spawnSync } from "node:child_process";
const commands = ${JSON.stringify(commands, null, 2)};
export const Drover = async () => ({
  async event({ event }) {
    const command = commands[event.type === "session.status" ? event.properties.status.type : event.type];
    if (command) spawnSync("/bin/sh", ["-c", command]);
  },
});
`;
}
