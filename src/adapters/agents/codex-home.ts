import { mkdirSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

export function codexHome(env: NodeJS.ProcessEnv): string {
  return env.CODEX_HOME ?? join(env.HOME || homedir(), ".codex");
}

/**
 * With its home inside the temporary folder, as in many containers, Codex will not make the helper
 * that its sandbox needs under bubblewrap 0.8. So there it is given another temporary folder.
 */
export function codexTemporary(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const home = codexHome(env);
  if (!home.startsWith(join(env.TMPDIR || "/tmp", "/"))) return {};
  const TMPDIR = join(home, "drover-tmp");
  mkdirSync(TMPDIR, { recursive: true });
  return { TMPDIR };
}
