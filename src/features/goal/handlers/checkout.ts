import { mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import type { World } from "../../../adapters/files/world.ts";
import { Git } from "../../../adapters/git/git.ts";
import { baseHandler } from "../../../adapters/workspace/base.ts";
import { worktreeHandler } from "../../../adapters/workspace/worktree.ts";
import type { HandlerOf } from "../../../kernel/effect.ts";
import { invariant } from "../../../kernel/errors.ts";
import type { Base } from "../../../steps/workspace.ts";
import { COPIES_DIR, type checkOut, type Shown } from "../machine/contracts.ts";

/** Agents get copies, so that none reads or edits the person's own checkouts. After a crash they are made again. */
export function checkOutHandler(world: World): HandlerOf<typeof checkOut> {
  return {
    async perform({ site, repos: [first, ...others] }, context) {
      invariant(first, "a goal has a repository");
      const baseOf = async ({ base, repo, ref, remote }: Shown): Promise<Base> =>
        base ??
        baseHandler(world).perform(
          { repo, ref, remote, includeDirty: false, quiet: true },
          context,
        );
      await removeCopies(site.documentsDir);
      for (const other of others) {
        const dir = join(site.documentsDir, COPIES_DIR, other.name);
        await mkdir(dir, { recursive: true });
        const git = Git.of(other.repo, world.env, context.run)
          .until(context.signal)
          .with({ GIT_INDEX_FILE: `${dir}.index`, GIT_WORK_TREE: dir });
        await git.run([
          "read-tree",
          "--reset",
          "-u",
          "--no-sparse-checkout",
          (await baseOf(other)).commit,
        ]);
        await rm(`${dir}.index`);
      }
      const base = await baseOf(first);
      const snapshot = await worktreeHandler(world).perform({ site, base }, context);
      return { ...site, base, snapshot };
    },
  };
}

export function removeCopies(documentsDir: string): Promise<void> {
  return rm(join(documentsDir, COPIES_DIR), { recursive: true, force: true });
}
