import { shellWord } from "../../kernel/text.ts";
import type { World } from "../files/world.ts";
import { Git } from "../git/git.ts";
import type { Forge } from "./forge.ts";

/** The repository itself. It needs no account, pushes nothing and leaves the merge to a person. */
export function localForge(world: World): Forge {
  return {
    async publish({ repo, branch, base, commit }, context) {
      const git = Git.at(repo.root, world.env, context.run);
      const ref = `refs/heads/${branch}`;
      if ((await git.commitOf(ref)) !== commit)
        await git.run(["update-ref", ref, commit, base.commit]);
      const stat = await git.run(["diff", "--shortstat", base.commit, commit]);
      const current = await git.ask(["symbolic-ref", "--quiet", "--short", "HEAD"]);
      const target = base.branch === current ? null : base.branch;
      const switchFirst = target === null ? "" : `git switch ${shellWord(target)} && `;
      // The commit holds those same edits, and git will not merge over them.
      const stashFirst = base.dirty ? "git stash --include-untracked && " : "";
      return {
        pr: null,
        stat: stat.trim(),
        look: `git show ${shellWord(branch)}`,
        merge: `${stashFirst}${switchFirst}git merge ${shellWord(branch)}`,
      };
    },
  };
}
