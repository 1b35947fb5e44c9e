import { isRecord } from "../../kernel/record.ts";
import { compare } from "../../steps/condition.ts";
import type { ToolSettings } from "../../steps/tool-settings.ts";
import { consult, type HookPlace } from "../process/hook.ts";
import { isListed } from "./confinement.ts";

/** Each tool as Claude Code, the api driver and Fabro name it. A rule for one name holds for all. */
const TOOL_NAMES = [
  ["Bash", "shell"],
  ["Read", "read", "read_file"],
  ["Write", "write", "write_file"],
  ["Edit", "edit", "edit_file"],
  ["Grep", "search", "grep"],
  ["Glob", "search", "glob"],
];

export type GuardRules = Pick<ToolSettings, "tools" | "toolHooks" | "about">;

function namesOf(tool: string): string[] {
  const known = TOOL_NAMES.filter((names) => names.includes(tool)).flat();
  if (known.length > 0) return known;
  const [, server, rest] = /^(?:mcp__)?(.+?)__(.+)$/.exec(tool) ?? [];
  return server ? [`${server}__${rest}`, `mcp__${server}__${rest}`, `mcp__${server}`] : [tool];
}

/** `Bash(git log:*)` is the tool Bash, for commands that begin `git log`. */
function parseRule(rule: string): { tool: string; prefix: string | null } {
  const [, tool = rule, prefix] = /^([^(]+)\((.*?)[: ]?\*?\)$/.exec(rule) ?? [];
  return { tool: tool.replace(/__\*$/, ""), prefix: prefix || null };
}

/** The built-in tools that some rules leave, as Claude Code names them. */
export function builtInTools(rules: readonly string[]): string[] {
  const tools = rules.map((rule) => parseRule(rule).tool).filter((it) => !it.includes("__"));
  const claudes = tools.map(
    (tool) => TOOL_NAMES.find((names) => names.includes(tool))?.[0] ?? tool,
  );
  return [...new Set(claudes)];
}

/** Applies a step's list of tools, and its hooks, to each call that its agent makes. */
export class Guard {
  readonly #rules: GuardRules;
  readonly #place: HookPlace;
  readonly #warn: (message: string) => void;

  constructor(
    rules: GuardRules,
    { run, cwd }: { run: string; cwd: string },
    warn: (message: string) => void,
  ) {
    this.#rules = rules;
    // A tag of its own leaves the turn's in place, so that ending the turn ends a hook too.
    this.#place = {
      run: `${run}-tool`,
      cwd,
      env: process.env,
      signal: new AbortController().signal,
    };
    this.#warn = warn;
  }

  offers(tool: string): boolean {
    return this.#prefixes(tool).length > 0;
  }

  /** Why the call may not be made, or null if it may. */
  async before(tool: string, input: unknown): Promise<string | null> {
    const prefixes = this.#prefixes(tool);
    const command = isRecord(input) ? String(input.command) : "";
    if (!prefixes.some((it) => it === null || isListed(command, [it]))) {
      return `This step may use only ${this.#rules.tools?.join(", ")}, and one plain command at a time.`;
    }
    return this.#fire("pre_tool_use", tool, { tool_input: input });
  }

  async after(
    tool: string,
    input: unknown,
    end: { output: string } | { error: string },
  ): Promise<void> {
    await ("output" in end
      ? this.#fire("post_tool_use", tool, { tool_input: input, tool_output: end.output })
      : this.#fire("post_tool_use_failure", tool, { tool_input: input, error_message: end.error }));
  }

  /** One for each rule that names the tool. Null permits any use of it. */
  #prefixes(tool: string): (string | null)[] {
    const rules = this.#rules.tools?.map(parseRule);
    if (!rules) return [null];
    return rules.filter((it) => namesOf(tool).includes(it.tool)).map(({ prefix }) => prefix);
  }

  async #fire(event: string, tool: string, fields: object): Promise<string | null> {
    const { toolHooks = [], about } = this.#rules;
    const subjects = [...namesOf(tool), about?.node_id];
    for (const hook of toolHooks) {
      const { name, matcher: value, blocking } = hook;
      const matches =
        value === null || subjects.some((it) => compare(it, { op: "matches", value }));
      if (hook.event !== event || !matches) continue;
      const told = { event, ...about, tool_name: tool, ...fields };
      const { decision, reason, problem } = await consult(hook, told, this.#place);
      if (problem) this.#warn(`The ${event} hook "${name}" was passed over: ${problem}.`);
      if (decision !== "block" && decision !== "skip") continue;
      const said = `The ${event} hook "${name}" said ${decision}${reason ? `: ${reason}` : "."}`;
      if (blocking && event === "pre_tool_use") return said;
      this.#warn(said);
    }
    return null;
  }
}
