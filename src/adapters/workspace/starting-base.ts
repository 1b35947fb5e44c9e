import type { EffectContext } from "../../kernel/effect.ts";
import { some } from "../../kernel/text.ts";
import type {
  Ancestor,
  Built,
  PickConflict,
  Start,
  StartingPoint,
} from "../../steps/starting-point.ts";
import type { Base, Repository } from "../../steps/workspace.ts";
import { hashOf } from "../files/store.ts";
import type { World } from "../files/world.ts";
import { reachable } from "../git/ancestry.ts";
import { DROVER_IDENTITY, Git, runRef } from "../git/git.ts";
import { replay } from "../git/replay.ts";
import { baseHandler } from "./base.ts";

/** As `startingBase`, on the base as it is now. */
export async function freshStartingBase(
  world: World,
  repo: Repository,
  { ref, remote, footing }: Start,
  context: EffectContext,
): Promise<Built> {
  const asked = { repo, ref, remote, includeDirty: false, quiet: true };
  const usual = await baseHandler(world).perform(asked, context);
  return startingBase(Git.of(repo, world.env, context.run), usual, footing, context);
}

/** Puts the ancestors on the usual base, and keeps the result as the run's base. A conflict changes nothing. */
export async function startingBase(
  git: Git,
  usual: Base,
  footing: StartingPoint,
  context: Pick<EffectContext, "run">,
): Promise<Built> {
  let built = await pickAll(git, usual, footing);
  // A stack may lack the base's latest commits, so only the usual base shows who must give way.
  if (footing.stack && ("conflict" in built || footing.stack.ifCurrent)) {
    const plain = await pickAll(git, usual, { ...footing, stack: null });
    if ("conflict" in built || "conflict" in plain || plain.base.tree !== built.base.tree)
      built = plain;
  }
  if ("base" in built)
    await git.run(["update-ref", runRef(context.run, "base"), built.base.commit]);
  return built;
}

async function pickAll(git: Git, usual: Base, { ancestors, stack }: StartingPoint): Promise<Built> {
  const root = stack?.commit ?? usual.commit;
  const landed = await reachable(
    git,
    ancestors.flatMap(({ merged }) => merged ?? []),
    root,
  );
  const carried = ancestors.filter(({ merged }) => !landed.has(merged ?? ""));
  const stacked = new Set(stack?.holds);
  const picks = carried.filter(({ run }) => !stacked.has(run));

  // An ancestor's own base may be all of the earlier ones on this root, which then need no picking.
  let [sum, first, tip] = [root, 0, root];
  for (const [index, { from, commit, digest }] of picks.entries()) {
    if (digest === hash(sum, from)) [first, tip] = [index, from];
    sum = hash(sum, commit);
  }
  for (const ancestor of picks.slice(first)) {
    const { tree, conflicts } = await replay(git, { ...ancestor, tip });
    if (conflicts.length > 0) {
      const earlier = carried.slice(0, carried.indexOf(ancestor));
      return { conflict: await conflictOf(git, ancestor, { usual, earlier, conflicts }) };
    }
    tip = await picked(git, ancestor, { tree, parent: tip });
  }

  const changes = carried.map(({ run, holds, allowed = [] }) => ({ run, holds, allowed }));
  const base: Base = {
    ...usual,
    ...(stack && { name: stack.branch, branch: stack.branch }),
    commit: tip,
    tree: await git.treeOf(tip),
    ...(changes.length > 0 && {
      carries: { target: usual.branch, changes, digest: hash(sum, tip) },
    }),
  };
  return { base, root };
}

const hash = (...parts: string[]): string => hashOf(parts.join(" ")).slice(0, 32);

async function conflictOf(
  git: Git,
  { run }: Ancestor,
  met: { usual: Base; earlier: readonly Ancestor[]; conflicts: readonly string[] },
): Promise<PickConflict> {
  const { usual, earlier, conflicts } = met;
  const beside: string[] = [];
  for (const other of earlier) {
    const changed = await git.changedPaths(other.from, other.commit);
    if (changed.some((path) => conflicts.includes(path))) beside.push(other.run);
  }
  const onto = beside.length > 0 ? `${usual.name} with ${some(beside)}` : usual.name;
  const message = `${run} does not go onto ${onto}: they conflict in ${some(conflicts)}.`;
  return { code: "pick_conflict", message, run, beside };
}

/** An ancestor that stands on the same commit is taken as it is, and so keeps its signature. */
async function picked(
  git: Git,
  { run, title, from, commit }: Ancestor,
  { tree, parent }: { tree: string; parent: string },
): Promise<string> {
  if (from === parent && (await git.commitOf(`${commit}^`)) === parent) return commit;
  const identity = (await git.ask(["var", "GIT_COMMITTER_IDENT"])) ? {} : DROVER_IDENTITY;
  const message = `${title}\n\nCherry-picked from ${commit}, the work of change ${run}.\n`;
  return git.with(identity).run(["commit-tree", "--no-gpg-sign", "-p", parent, tree], message);
}
