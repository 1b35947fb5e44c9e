import { DroverError } from "../../kernel/errors.ts";
import { launch } from "../process/launcher.ts";
import { lastLines } from "../process/output.ts";

const TIMEOUT_MS = 3_600_000;

/** For whole checkouts, which Node's own `rm` takes several times as long over. `env` is that of the caller's git, whose shell is then used again. */
export async function removeFolders(
  paths: readonly string[],
  env: NodeJS.ProcessEnv,
): Promise<void> {
  const argv = ["/bin/rm", "-rf", "--", ...paths];
  const ended = await launch({ argv, cwd: "/", env, timeoutMs: TIMEOUT_MS });
  if (typeof ended !== "string" && ended.code === 0) return;
  const why = typeof ended === "string" ? `rm was ${ended}` : lastLines(ended.stderr, 3);
  const message = `${paths[0]} could not be removed: ${why}\nRemove it yourself, then try again.`;
  throw new DroverError("folder_not_removed", message);
}
