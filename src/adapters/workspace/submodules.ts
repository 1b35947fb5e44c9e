import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { submodulesOf } from "../git/edited.ts";
import type { Git } from "../git/git.ts";
import type { Checkout } from "./checkout.ts";

/**
 * Submodules whose files, or whose commits, exist only in this checkout. With `--all`, their stashes
 * and branches count too.
 */
export async function unsavedSubmodules(
  checkout: Checkout,
  tips: "HEAD" | "--all",
): Promise<string[]> {
  async function under(parent: Git): Promise<string[]> {
    if (!existsSync(join(parent.cwd, ".gitmodules"))) return [];
    const unsaved: string[] = [];
    for (const { commit, path } of await submodulesOf(parent)) {
      if (!existsSync(join(parent.cwd, path, ".git"))) continue;
      const git = (await checkout.confinedGit()).in(join(parent.cwd, path));
      const answers = await Promise.all([
        git.ask(["status", "--porcelain"]),
        git.ask(["rev-list", "-1", tips, "--not", "--remotes", "--tags", commit]),
      ]);
      // One that git cannot read may hold anything.
      if (answers.some((it) => it !== "")) unsaved.push(relative(checkout.path, git.cwd));
      else unsaved.push(...(await under(git)));
    }
    return unsaved;
  }
  return under(checkout.git);
}
