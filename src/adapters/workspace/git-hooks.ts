import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { EffectContext } from "../../kernel/effect.ts";
import { RELOAD_CONFIG } from "../../steps/actions.ts";
import { type Repository, sandboxOf } from "../../steps/workspace.ts";
import type { World } from "../files/world.ts";
import { checkoutOf, type Git } from "../git/git.ts";
import { isFolder } from "../platform/access.ts";
import { type Finished, runProgram, sandboxAdvice, throwIfDiskFull } from "../process/command.ts";
import { forChecks } from "../process/environment.ts";
import type { Launch } from "../process/supervise.ts";
import type { Checkout } from "./checkout.ts";

// The user's git hooks run the project's code, which an agent has edited. So they run apart from
// signing and pushing: in the worktree's private git, confined, and with no key or token.

/** Where the user's hooks are. A relative path is from the top of a checkout. */
async function hooksPath(git: Git, gitDir: string): Promise<string> {
  const asked = ["config", "--show-scope", "--type=path", "--get-all", "core.hooksPath"];
  // Drover's own commands turn hooks off, and that setting comes last.
  const own = (await git.ask(asked))?.split("\n").findLast((line) => !line.startsWith("command"));
  return own?.split("\t")[1] ?? join(gitDir, "hooks");
}

/** A tool such as husky keeps its hooks in an ignored folder, which a new worktree may not have. */
export async function commitHooksDir({ repoGit, site, path }: Checkout): Promise<string> {
  const dir = await hooksPath(repoGit, site.repo.gitDir);
  return resolve(existsSync(resolve(path, dir)) ? path : checkoutOf(site.repo), dir);
}

/** Whether git may have any to run. Newer versions also take hooks from the config. */
export async function hasHooks(git: Git, dir: string): Promise<boolean> {
  const names = isFolder(dir) ? await readdir(dir) : [];
  if (names.some((name) => !name.endsWith(".sample"))) return true;
  return (await git.ask(["config", "--get-regexp", "^hook\\."])) !== null;
}

/** Always the user's own, so that no change can switch off what guards its own push. */
export async function pushHooksDir(git: Git, repo: Repository): Promise<string> {
  return resolve(checkoutOf(repo), await hooksPath(git, repo.gitDir));
}

/** Runs a hook, or a git command that calls the hooks in `dir`. */
export async function runWithHooks(
  world: World,
  worktree: Checkout,
  {
    dir,
    env: own,
    ...launch
  }: { dir: string } & Pick<Launch, "argv" | "env" | "stdin" | "timeoutMs">,
  context: EffectContext,
): Promise<Finished> {
  const { repo, furnishing } = worktree.site;
  const readOnly = [checkoutOf(repo), ...(dir.startsWith(`${worktree.path}/`) ? [] : [dir])];
  const sandbox = await worktree.confinement(sandboxOf(furnishing), { readOnly });
  const env = { ...forChecks(world.env, furnishing.passEnv), DROVER_RUN: context.run, ...own };
  const finished = await runProgram(context, { ...launch, cwd: worktree.path, env, sandbox });
  if (finished.ok) return finished;
  throwIfDiskFull(finished.output);
  const message = sandbox && sandboxAdvice(finished.output);
  if (message) await context.note({ code: "sandbox_refused", message, remedies: [RELOAD_CONFIG] });
  return finished;
}
