import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { shellWord } from "../../kernel/text.ts";
import type { TerminalUi } from "../../steps/agent.ts";
import { writeDurably } from "../files/durable.ts";
import { codexHookArgs, hookSettings, opencodePlugin } from "./hooks.ts";
import { listPanes, type Pane } from "./panes.ts";
import type { Tmux } from "./tmux.ts";

/** What tmux sets for each pane, and so must not come from whoever opens it. */
const PANES_OWN = ["TMUX", "TMUX_PANE", "TERM"];

export const FALL_BACK_TO_SHELL = `exec "\${SHELL:-/bin/sh}"`;

export const shellLine = (argv: readonly string[]): string => argv.map(shellWord).join(" ");

export interface Opening {
  /** The tmux command that makes the pane, with its target. */
  readonly how: readonly string[];
  /** Where its script is kept until it starts. */
  readonly dir: string;
  readonly env: NodeJS.ProcessEnv;
  readonly script: readonly string[];
  /** The pane's options, without their `@drover_`. */
  readonly labels: Readonly<Record<string, string>>;
}

/**
 * Opens a pane with exactly this environment, where tmux would give it the server's. It goes by a
 * private file that deletes itself, which keeps keys off every command line. Null if the pane has
 * closed again already.
 */
export async function openPane(tmux: Tmux, opening: Opening): Promise<Pane | null> {
  const { how, dir, env, script, labels } = opening;
  const file = join(dir, "start.sh");
  const exports = Object.entries(env)
    .filter(([name, value]) => value !== undefined && /^[A-Za-z_]\w*$/.test(name))
    .filter(([name]) => !PANES_OWN.includes(name))
    .map(([name, value = ""]) => `export ${name}=${shellWord(value)}`);
  // The pane labels itself too, so that a crash just after this call leaves it findable.
  const label = (target: string): string[][] =>
    Object.entries(labels).map(([name, it]) => [
      "set-option",
      "-p",
      "-t",
      target,
      `@drover_${name}`,
      it,
    ]);
  const labelling = label("PANE").map(
    (it) => `tmux ${shellLine(it).replace("PANE", '"$TMUX_PANE"')}`,
  );
  await mkdir(dir, { recursive: true, mode: 0o700 });
  const lines = ['command -p rm -f "$0"', ...exports, ...labelling, ...script];
  await writeFile(file, `${lines.join("\n")}\n`, { mode: 0o600 });
  const kept = PANES_OWN.map((name) => `${name}="$${name}"`).join(" ");
  const start = ["/bin/sh", "-c", `exec /usr/bin/env -i ${kept} /bin/sh "$0"`, file];
  try {
    const id = await tmux.run([...how, "-d", "-P", "-F", "#{pane_id}", "--", ...start]);
    if (labelling.length > 0) await tmux.batch(label(id)).catch(() => {});
    return (await listPanes(tmux, id))[0] ?? null;
  } catch (error) {
    await rm(file, { force: true });
    throw error;
  }
}

/**
 * What gives one start of a program Drover's hooks, with none of its user's files changed. Gemini
 * CLI has no such way.
 */
export async function hooked(
  program: TerminalUi | null,
  dir: string,
  env: NodeJS.ProcessEnv,
): Promise<{ args: string[]; env: NodeJS.ProcessEnv }> {
  if (program === "claude")
    return { args: ["--settings", JSON.stringify({ hooks: hookSettings(program) })], env: {} };
  // Under its shared server, hooks would not know which pane they are for.
  if (program === "codex") return { args: ["--no-daemon", ...codexHookArgs()], env: {} };
  if (program === "opencode" && !env.OPENCODE_CONFIG_CONTENT) {
    const file = join(dir, "drover.js");
    await writeDurably(file, opencodePlugin());
    const plugin = [pathToFileURL(file).href];
    return { args: [], env: { OPENCODE_CONFIG_CONTENT: JSON.stringify({ plugin }) } };
  }
  return { args: [], env: {} };
}
