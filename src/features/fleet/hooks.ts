import { chmod, realpath, rm, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { z } from "zod";
import { codexHome } from "../../adapters/agents/codex-home.ts";
import { writeDurably } from "../../adapters/files/durable.ts";
import { readUserText } from "../../adapters/files/user-files.ts";
import { hookSettings, opencodePlugin, STATE_OPTION } from "../../adapters/tmux/hooks.ts";
import { InputError } from "../../kernel/errors.ts";
import type { TerminalUi } from "../../steps/agent.ts";

const settingsShape = z.looseObject({
  hooks: z.record(z.string(), z.unknown().array()).optional(),
});

function fileOf(program: TerminalUi, env: NodeJS.ProcessEnv): string {
  const home = env.HOME || homedir();
  return {
    claude: join(env.CLAUDE_CONFIG_DIR ?? join(home, ".claude"), "settings.json"),
    codex: join(codexHome(env), "hooks.json"),
    gemini: join(home, ".gemini", "settings.json"),
    opencode: join(
      env.XDG_CONFIG_HOME ?? join(home, ".config"),
      "opencode",
      "plugins",
      "drover.js",
    ),
  }[program];
}

/** Puts Drover's hooks into a program's own settings, or takes them out. All else there is kept. */
export async function setHooks(
  env: NodeJS.ProcessEnv,
  program: TerminalUi,
  wanted: boolean,
): Promise<string> {
  // Settings are often a link into a repository of dotfiles.
  const file = await realpath(fileOf(program, env)).catch(() => fileOf(program, env));
  if (program === "opencode") {
    await (wanted ? writeDurably(file, opencodePlugin()) : rm(file, { force: true }));
    return file;
  }
  const text = readUserText(file);
  if (text === null && !wanted) return file;
  const { hooks = {}, ...rest } = parsed(file, text?.trim() || "{}");
  const ours = wanted ? hookSettings(program) : {};
  const merged = [...new Set([...Object.keys(hooks), ...Object.keys(ours)])].flatMap((event) => {
    const others = (hooks[event] ?? []).filter((it) => !JSON.stringify(it).includes(STATE_OPTION));
    const groups = [...others, ...(ours[event] ?? [])];
    return groups.length > 0 ? [[event, groups]] : [];
  });
  const settings = { ...rest, ...(merged.length > 0 && { hooks: Object.fromEntries(merged) }) };
  const mode = text === null ? 0o600 : (await stat(file)).mode;
  await writeDurably(file, `${JSON.stringify(settings, null, 2)}\n`);
  await chmod(file, mode);
  return file;
}

function parsed(file: string, text: string): z.infer<typeof settingsShape> {
  try {
    return settingsShape.parse(JSON.parse(text));
  } catch {
    const message = `${file} is not plain JSON with a table of hooks, so it was left as it is. Fix it, or take out its comments, and try again.`;
    throw new InputError("invalid_config", message);
  }
}
