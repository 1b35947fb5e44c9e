import type { World } from "../../adapters/files/world.ts";
import { connect } from "../../adapters/forges/connect.ts";
import { isAncestor } from "../../adapters/git/ancestry.ts";
import { DROVER_IDENTITY, Git } from "../../adapters/git/git.ts";
import { replay } from "../../adapters/git/replay.ts";
import { forgetProofAhead, givingWay, keepProofAhead } from "../../adapters/proof/ahead.ts";
import { proofHandler } from "../../adapters/proof/proof.ts";
import { describeCommand, Trials } from "../../adapters/proof/trial.ts";
import { removeBeside } from "../../adapters/workspace/checkout.ts";
import type { App } from "../../app/app.ts";
import {
  contextWith,
  type EffectContext,
  type Handler,
  type HandlerOf,
} from "../../kernel/effect.ts";
import { explain, type Reason } from "../../kernel/errors.ts";
import { describeProof } from "../../steps/proof.ts";
import type { Site } from "../../steps/workspace.ts";
import { unsettled } from "../change/machine/merge.ts";
import { proofSpec } from "../change/machine/owed.ts";
import { type ChangeState, siteOf } from "../change/machine/state.ts";
import { changeState } from "../change/record.ts";
import { discardGuess, proveAhead } from "./machine/contracts.ts";
import { showsNothingNew } from "./machine/guesses.ts";

type Spec = ReturnType<typeof proveAhead.spec>;
type Result = ReturnType<typeof proveAhead.result>;

const inTurn = (outcome: Result["outcome"], why: string): Result => ({
  outcome,
  summary: `${why}, so it is left to its turn`,
});

/** A change that runs `elsewhere` would not find what this process has proved. */
export function guessHandlers(
  app: App,
  isElsewhere = (change: string): boolean => app.isOnWorkers(change),
): Record<string, Handler> {
  const { world } = app;
  const proving: HandlerOf<typeof proveAhead> = {
    async perform(spec, context) {
      if (isElsewhere(spec.change)) return inTurn("impossible", "it runs on a worker");
      const state = await stateOf(app, spec.change);
      if (state.settings.checks.some(({ lock }) => lock))
        return inTurn("impossible", "its checks take turns");
      try {
        return await givingWay(state.params.site.repo, context, (it) =>
          guess(app, state, spec, it),
        );
      } catch (error) {
        // Whatever is really wrong, the change's own merge will meet it and know what to do.
        context.signal.throwIfAborted();
        context.say(`${explain(error).message}\n`, "output");
        return inTurn("none", "it could not be finished");
      }
    },
  };
  const discarding: HandlerOf<typeof discardGuess> = {
    async perform({ change }, context) {
      if (isElsewhere(change)) return null;
      forgetProofAhead(world, change);
      await removeBeside(world, siteAhead(await stateOf(app, change)), context, /^proof-/);
      return null;
    },
  };
  return { [proveAhead.kind]: proving, [discardGuess.kind]: discarding };
}

const stateOf = async ({ engine }: App, id: string): Promise<ChangeState> =>
  changeState(await engine.view(id));

/** A person may have the change proved meanwhile, so its checkouts here are named apart from its own. */
function siteAhead(state: ChangeState): Site {
  const site = siteOf(state);
  return { ...site, worktree: `${site.worktree}-ahead`, offshoot: state.run };
}

async function guess(
  app: App,
  state: ChangeState,
  { ahead, change: _change, ...terms }: Spec,
  context: EffectContext,
): Promise<Result> {
  const { world } = app;
  const { base, shipped, delivery, params } = state;
  const target = base?.carries?.target ?? base?.branch;
  const order = { ...terms, method: "squash", ancestorsLanded: true } as const;
  if (!target || !shipped || unsettled(state, order))
    return inTurn("none", "it cannot be merged as it is");

  // They are read before the tip is, so one that lands meanwhile is put on twice, which changes nothing.
  const earlier = await Promise.all(ahead.map((id) => stateOf(app, id)));
  const { repo } = params.site;
  const git = Git.of(repo, world.env, context.run);
  const forge = await connect(world, { repo, forge: delivery.forge }, context);
  let onto = await forge.baseTip(target);
  for (const it of earlier.filter(({ delivery }) => !delivery.merged))
    onto = onto && (await landed(git, it, onto));
  if (onto && !base?.carries && (await isAncestor(git, onto, shipped.commit)))
    return { outcome: "proved", summary: `${target} has not moved, so its own proof stands` };
  const commit = onto && (await landed(git, state, onto));
  if (!onto || !commit) return inTurn("none", "it does not go onto what is ahead of it");
  return proveOn(world, state, { commit, base: onto }, context);
}

/** A commit, which no ref holds, with the files that landing the change on `tip` would give. */
async function landed(
  git: Git,
  { base, shipped }: ChangeState,
  tip: string,
): Promise<string | null> {
  if (!base || !shipped) return null;
  const { tree, conflicts } = await replay(git, { from: base.commit, commit: shipped.commit, tip });
  if (conflicts.length > 0) return null;
  const args = ["commit-tree", "--no-gpg-sign", "-p", tip, "-m", "Proved ahead", tree];
  return git.with(DROVER_IDENTITY).run(args);
}

async function proveOn(
  world: World,
  state: ChangeState,
  commits: { readonly commit: string; readonly base: string },
  context: EffectContext,
): Promise<Result> {
  const { run: change } = state;
  // By its merge it has been moved off its ancestors, and inherits nothing from them.
  const spec = { ...proofSpec(state), ...commits, inherited: [] };
  const site = siteAhead(state);
  const notes: Reason[] = [];
  const log: string[] = [];
  const quiet = contextWith(context, {
    note: async (note) => void notes.push(note),
    say: (text, level) => void log.push(level === "output" ? text : `${text}\n`),
  });
  context.say(`Proving ${change} ahead of its merge`);
  const proof = await proofHandler(world).perform({ ...spec, site, isForMerge: false }, quiet);
  const summary = describeProof(proof);
  if (!showsNothingNew(proof, state.proof)) {
    for (const text of log) context.say(text, "output");
    return inTurn("failed", summary);
  }
  // A base that failed only for having company would leave its tests out of the comparison.
  const trials = new Trials(world, site, context);
  for (const check of spec.checks.filter((it) => proof.ran.includes(describeCommand(it)))) {
    if (!proof.tests?.failed && !(await trials.isKnownClean(commits.base, check)))
      return inTurn("none", "the check failed on its base");
  }
  await keepProofAhead(world, { change, spec }, { proof, notes, log });
  return { outcome: "proved", summary };
}
