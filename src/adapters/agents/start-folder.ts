import { lstatSync, mkdirSync, realpathSync } from "node:fs";
import { join, relative, sep } from "node:path";
import type { Reason } from "../../kernel/errors.ts";
import type { AgentCall } from "../../steps/agent.ts";
import type { Turn } from "./driver.ts";
import { LOADED } from "./settings-files.ts";

/**
 * Where an agent starts. Programs take their settings from there, and only those at the top have been
 * approved. So a program starts in the step's folder only if that neither loses nor gains it any.
 */
export function startFolder(
  top: string,
  { agent, dir }: Pick<AgentCall, "agent" | "dir">,
): { cwd: string; note: Reason | null } {
  const cwd = join(top, dir ?? "");
  const folder = relative(top, cwd);
  if (!folder) return { cwd: top, note: null };
  const atTop = (why: string): { cwd: string; note: Reason } => ({
    cwd: top,
    note: {
      code: "started_at_top",
      message: `${agent.provider} starts at the top of the repository, and is only told to work in ${folder}, because ${why}.`,
    },
  });
  mkdirSync(cwd, { recursive: true });
  if (agent.driver === "command") return { cwd, note: null };
  if (agent.pane) return atTop("it runs in a pane");
  // Its sandbox opens the folder that it starts in, wherever that leads.
  if (realpathSync(cwd) !== join(realpathSync(top), folder)) return atTop("that is behind a link");
  const names = folder.split(sep);
  const settings = [".", ...names.map((_, depth) => join(...names.slice(0, depth + 1)))]
    .flatMap((it) => (LOADED[agent.driver] ?? []).map((name) => join(it, name)))
    .find((path) => isThere(join(top, path)));
  return settings
    ? atTop(`its settings depend on where it starts, and there is ${settings}`)
    : { cwd, note: null };
}

function isThere(path: string): boolean {
  try {
    return Boolean(lstatSync(path));
  } catch {
    return false;
  }
}

/** The folders that it works in besides the one that it starts in. */
export function otherFolders({ cwd, top, documentsDir }: Turn): string[] {
  return cwd === top ? [documentsDir] : [documentsDir, top];
}
