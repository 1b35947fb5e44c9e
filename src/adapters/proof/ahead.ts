import { contextWith, type EffectContext } from "../../kernel/effect.ts";
import type { Reason } from "../../kernel/errors.ts";
import type { Proof, prove } from "../../steps/proof.ts";
import type { Repository } from "../../steps/workspace.ts";
import { hashOf } from "../files/store.ts";
import type { World } from "../files/world.ts";
import { Git } from "../git/git.ts";

// Proofs that a queue has made before their merges ask for them. They stay in the memory of the
// process that made them, so none is used by another build, and a crash costs only their time.

type Spec = ReturnType<typeof prove.spec>;

export interface ProofAhead {
  readonly proof: Proof;
  /** What the change's own run would have been told. */
  readonly notes: readonly Reason[];
  readonly log: readonly string[];
}

/** By the folder of the change's run. */
const KEPT = new Map<string, ProofAhead & { readonly key: string }>();

const UNDER_WAY = new Set<{
  readonly gitDir: string;
  readonly stop: AbortController;
  readonly ended: Promise<unknown>;
}>();

/** All that a proof is given, with the files of its two commits in place of their names. */
async function keyOf({ env }: World, spec: Spec, run: string): Promise<string> {
  const git = Git.of(spec.site.repo, env, run);
  const [commit, base] = [
    await git.treeOf(spec.commit),
    spec.base && (await git.treeOf(spec.base)),
  ];
  return hashOf(JSON.stringify([{ ...spec, commit, base, isForMerge: true }, env]));
}

export async function keepProofAhead(
  world: World,
  { change, spec }: { readonly change: string; readonly spec: Spec },
  made: ProofAhead,
): Promise<void> {
  KEPT.set(world.runDir(change), { ...made, key: await keyOf(world, spec, change) });
}

export function forgetProofAhead(world: World, change: string): void {
  KEPT.delete(world.runDir(change));
}

/**
 * The proof that was made ahead for exactly this, once. If there is none, whatever is being proved
 * ahead in the repository is on a wrong guess too. That is ended first, so that it cannot disturb a
 * check whose failure would send a change back to its author.
 */
export async function takeProofAhead(
  world: World,
  spec: Spec,
  context: EffectContext,
): Promise<Proof | null> {
  const kept = KEPT.get(world.runDir(context.run));
  forgetProofAhead(world, context.run);
  if (kept && kept.key === (await keyOf(world, spec, context.run))) {
    context.say("Using the proof that was made ahead, of the same files on the same base");
    for (const text of kept.log) context.say(text, "output");
    for (const note of kept.notes) await context.note(note);
    return { ...kept.proof, commit: spec.commit, ahead: true };
  }
  const beside = [...UNDER_WAY].filter(({ gitDir }) => gitDir === spec.site.repo.gitDir);
  for (const { stop } of beside) stop.abort();
  await Promise.allSettled(beside.map(({ ended }) => ended));
  return null;
}

/** Runs work ahead, which is aborted when a merge in that repository has to be proved in its turn. */
export async function givingWay<T>(
  { gitDir }: Repository,
  context: EffectContext,
  work: (context: EffectContext) => Promise<T>,
): Promise<T> {
  const stop = new AbortController();
  const ended = work(
    contextWith(context, { signal: AbortSignal.any([context.signal, stop.signal]) }),
  );
  const one = { gitDir, stop, ended };
  UNDER_WAY.add(one);
  try {
    return await ended;
  } finally {
    UNDER_WAY.delete(one);
  }
}
