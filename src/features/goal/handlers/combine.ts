import { Git } from "../../../adapters/git/git.ts";
import { freshStartingBase } from "../../../adapters/workspace/starting-base.ts";
import type { App } from "../../../app/app.ts";
import type { HandlerOf } from "../../../kernel/effect.ts";
import { remedy } from "../../../kernel/remedy.ts";
import { lastPart, some } from "../../../kernel/text.ts";
import type { Ancestor } from "../../../steps/starting-point.ts";
import { startOf } from "../../change/machine/start.ts";
import { carriedRuns, siteOf } from "../../change/machine/state.ts";
import { changeState } from "../../change/record.ts";
import { asAncestor } from "../../queue/machine/dependencies.ts";
import { standingOf } from "../../queue/standing.ts";
import { leftOut } from "../changes.ts";
import type { combine } from "../machine/contracts.ts";
import type { Combined } from "../machine/state.ts";

/** It decides from the changes as they are now, so after a crash it is simply done again. */
export function combineHandler(app: App): HandlerOf<typeof combine> {
  const { engine, world } = app;
  return {
    async perform({ queue, ids, site, repos: named }, context) {
      const dropped = await leftOut(app, queue);
      const kept = Object.values(ids).filter((id) => !dropped.has(id));
      const records = await Promise.all(kept.map((id) => engine.view(id)));
      const unshipped = records.filter((it) => !["shipped", "merged"].includes(standingOf(it).at));
      if (unshipped.length > 0) {
        const message = `It will be checked once ${some(unshipped.map(({ id }) => id))} ${unshipped.length > 1 ? "have" : "has"} shipped.`;
        return {
          waits: { code: "queued", message, remedies: [remedy("See the queue", "get_queue", {})] },
        };
      }

      const repos: Combined[] = [];
      const changes = records.map(changeState);
      for (const root of new Set(changes.map(({ params }) => params.site.repo.root))) {
        const own = changes.filter(({ params }) => params.site.repo.root === root);
        const ancestors = await withAllUnder(
          app,
          own.map(({ run }) => run),
          dropped,
        );
        const last = own.at(-1);
        if (!last || !ancestors[0]) continue;
        const { repo, furnishing } = siteOf(last);
        const start = startOf(last, { ancestors, stack: null });
        const built = await freshStartingBase(world, repo, start, context);
        if ("conflict" in built) return built;
        const git = Git.of(repo, world.env, context.run);
        const { base } = built;
        const since = await commitBefore(git, ancestors, built.root);
        const diff = await git.run([
          "diff-tree",
          "-r",
          "--find-renames",
          "--patch",
          since,
          base.commit,
        ]);
        const known = named.find((it) => it.repo.root === root)?.name;
        repos.push({
          name: known ?? `${lastPart(root)}-${repos.length + 1}`,
          site: { ...site, repo, furnishing, worktree: `${site.worktree}-${repos.length + 1}` },
          ...{
            checks: last.settings.checks,
            base,
            since,
            diff: await world.blobs.put(world.redact(diff)),
          },
        });
      }
      const commits = records.map((it) => [it.id, standingOf(it).work?.commit ?? null]);
      return { repos, commits: Object.fromEntries(commits) };
    },
  };
}

/** These changes and all that they are built on, each after its own ancestors. */
async function withAllUnder(
  { engine }: App,
  ids: readonly string[],
  dropped: ReadonlySet<string>,
): Promise<Ancestor[]> {
  const seen = new Set<string>();
  const ordered: Ancestor[] = [];
  async function visit(id: string): Promise<void> {
    if (seen.has(id)) return;
    seen.add(id);
    const record = await engine.view(id);
    for (const under of carriedRuns(changeState(record))) await visit(under);
    const standing = standingOf(record);
    if (!dropped.has(id)) ordered.push(...asAncestor({ id, title: standing.title, standing }));
  }
  for (const id of ids) await visit(id);
  return ordered;
}

/** The base has those that are merged, so the work is measured from before the first of them. */
async function commitBefore(
  git: Git,
  ancestors: readonly Ancestor[],
  root: string,
): Promise<string> {
  const bases = ancestors.flatMap(({ merged, from }) => (merged ? from : []));
  return bases.length > 0 ? git.run(["merge-base", "--octopus", root, ...bases]) : root;
}
