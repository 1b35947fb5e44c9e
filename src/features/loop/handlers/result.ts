import type { World } from "../../../adapters/files/world.ts";
import type { Git } from "../../../adapters/git/git.ts";
import { lineCounts, totalLines } from "../../../adapters/git/line-counts.ts";
import { kindOf } from "../../../adapters/proof/findings/kinds.ts";
import { takeSnapshot } from "../../../adapters/workspace/snapshot.ts";
import { openWorktree } from "../../../adapters/workspace/worktree.ts";
import type { HandlerOf } from "../../../kernel/effect.ts";
import { RESULT_INVALID, type readResult } from "../machine/contracts.ts";
import type { Diff } from "../machine/edges.ts";
import { bullets } from "../machine/markdown.ts";
import { readWrites } from "./reply.ts";

const MAX_PROBLEMS = 10;

const NOT_PRODUCTION =
  /\.(md|mdx|rst|adoc|lock)$|(^|\/)(package-lock\.json|pnpm-lock\.yaml|go\.sum)$/;

export function resultHandler(world: World): HandlerOf<typeof readResult> {
  return {
    async perform({ workspace, reply, completed, mandate, since }, context) {
      const checkout = await openWorktree(world, workspace, context);
      const snapshot = await takeSnapshot(checkout, workspace, context, since === null ? [] : null);
      const nothing = { snapshot, facts: { writes: null, diff: null } };
      if (!completed) return { ...nothing, problem: null };
      const read = await readWrites(
        reply ? await world.blobs.get(reply) : "",
        mandate,
        world.blobs,
      );
      if ("problems" in read) {
        const message = `Your result was refused, and nothing of it was written:\n${bullets(read.problems.slice(0, MAX_PROBLEMS))}\nEnd your reply with the whole JSON object again.`;
        return { ...nothing, problem: { code: RESULT_INVALID, message } };
      }
      const diff = since === null ? null : await measureDiff(checkout.git, since, snapshot.tree);
      return { snapshot, problem: null, facts: { writes: read.writes, diff } };
    },
  };
}

/** A moved file counts under both its names, since each is a path that the round touched. */
export async function measureDiff(git: Git, from: string, to: string): Promise<Diff> {
  const files = from === to ? [] : await lineCounts(git, [from, to], "--no-renames");
  const production = files.filter(
    ({ path }) => kindOf(path) === "source" && !NOT_PRODUCTION.test(path),
  );
  return {
    paths: files.map(({ path }) => path),
    added: totalLines(files, "added"),
    removed: totalLines(files, "removed"),
    net: totalLines(production, "added") - totalLines(production, "removed"),
  };
}
