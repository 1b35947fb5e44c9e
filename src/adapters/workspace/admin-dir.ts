import { existsSync } from "node:fs";
import { mkdir, realpath, rename, rm, symlink, writeFile } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { invariant } from "../../kernel/errors.ts";
import type { Repository } from "../../steps/workspace.ts";
import { readText } from "../files/durable.ts";
import { FILTER_STATE } from "./private-git.ts";

/**
 * The folder, in the user's git folder, where Drover keeps its own HEAD and index for each checkout.
 * There, `includeIf "gitdir:…"` gives it the user's identity and signing key. It is as deep as git's
 * `worktrees`, so the relative paths in what is moved from there still hold.
 */
export const ADMIN_DIRS = "drover-checkouts";

const linkIn = async (folder: string): Promise<string | undefined> =>
  /^gitdir: (.+)$/m.exec((await readText(join(folder, ".git"))) ?? "")?.[1];

/** Git's record of a folder, if that is a linked worktree of this repository. */
export async function registeredDir(folder: string, repo: Repository): Promise<string | null> {
  const link = await linkIn(folder);
  if (!link) return null;
  const dir = join(repo.gitDir, "worktrees", basename(link));
  const back = (await readText(join(dir, "gitdir")))?.trim();
  const named = back && (await realpath(resolve(dir, back)).catch(() => null));
  return named === (await realpath(join(folder, ".git"))) ? dir : null;
}

/** Moves that record to `admin`, where git no longer counts it among the user's worktrees. */
export async function unregister(folder: string, repo: Repository, admin: string): Promise<void> {
  const dir = await registeredDir(folder, repo);
  invariant(dir, "only a linked worktree is unregistered");
  if (existsSync(join(dir, "modules"))) await relinkSubmodules(folder, dir, admin);
  await rm(admin, { recursive: true, force: true });
  await mkdir(dirname(admin), { recursive: true });
  await rename(dir, admin);
  for (const name of FILTER_STATE) {
    const state = join(repo.gitDir, name);
    if (existsSync(state) && !existsSync(join(admin, name)))
      await symlink(state, join(admin, name));
  }
}

async function relinkSubmodules(folder: string, from: string, to: string): Promise<void> {
  const listed = (await readText(join(folder, ".gitmodules"))) ?? "";
  for (const [, path = ""] of listed.matchAll(/^\s*path\s*=\s*"?(.+?)"?\s*$/gm)) {
    const submodule = join(folder, path);
    const link = await linkIn(submodule);
    if (!link) continue;
    const moved = resolve(await realpath(submodule), link).replace(from, () => to);
    await writeFile(join(submodule, ".git"), `gitdir: ${moved}\n`);
    await relinkSubmodules(submodule, from, to);
  }
}
