import type { EffectContext } from "../../../kernel/effect.ts";
import type { Reason } from "../../../kernel/errors.ts";
import { some } from "../../../kernel/text.ts";
import { branchDeleted, closedByHand } from "../../../machines/change/review-pr.ts";
import type { closePull, MergeOutcome, mergeChange } from "../../../steps/ship.ts";
import type { World } from "../../files/world.ts";
import { isAncestor } from "../../git/ancestry.ts";
import { Git } from "../../git/git.ts";
import { connect } from "../connect.ts";
import { ciState, type Forge, type PullRequest } from "../forge.ts";
import { isDroversPull } from "./description.ts";

type Spec = ReturnType<typeof mergeChange.spec>;

interface Offered {
  readonly forge: Forge;
  readonly git: Git;
  readonly pull: PullRequest;
}

/** It starts by asking whether the merge has happened, so after a crash it is simply done again. */
export async function mergeOffered(
  world: World,
  spec: Spec,
  context: EffectContext,
): Promise<MergeOutcome> {
  const { number, commit } = spec;
  const forge = await connect(world, spec, context);
  const git = Git.at(spec.repo.root, world.env, context.run);
  const pull = await forge.pull(number);
  // Otherwise another run could move the base between this one's last look and its merge.
  const outcome = pull.mergeCommit
    ? { merged: pull.mergeCommit }
    : await context.exclusively(baseLock(spec, pull), () =>
        mergeIfReady({ forge, git, pull }, spec, context.run),
      );
  if (!("merged" in outcome)) return outcome;
  const { merged } = outcome;

  // A forge closes a pull request whose base is deleted, so those go first.
  for (const stacked of await forge.stackedOn(pull.branch))
    await forge.retarget(stacked.number, pull.base);
  if (spec.deleteBranch && (await forge.tip(pull.branch)) === commit)
    await deleteBranch(forge, pull, spec, context);
  await forge.tip(pull.base);
  const [landed, proved] = await Promise.all(
    [merged, commit].map((it) => git.ask(["rev-parse", `${it}^{tree}`])),
  );
  return landed === proved ? { merged } : { merged, unproved: true };
}

function baseLock({ forge, repo }: Spec, { base }: PullRequest): string {
  return `merge:${forge.kind === "local" ? repo.gitDir : `${forge.host}/${forge.project}`}:${base}`;
}

async function mergeIfReady(offer: Offered, spec: Spec, run: string): Promise<MergeOutcome> {
  const { forge, pull } = offer;
  const { number, commit, method } = spec;
  const unready = await whyNot(offer, spec, run);
  if (unready) {
    if (spec.arms) await armOrDisarm(forge, pull, spec, unready);
    return unready;
  }
  await forge.markReady(number);
  return forge.merge(number, { commit, method });
}

/**
 * Only the forge's checks may stand between an armed pull request and its merge. Neither forge
 * disarms on a push, so anything else disarms it. A forge would also merge it onto a base that has
 * moved since the proof, unless the base's protection forbids that. Where it is not armed, Drover's
 * own looks merge it.
 */
async function armOrDisarm(
  forge: Forge,
  { number, base }: PullRequest,
  { commit, method }: Spec,
  unready: MergeOutcome,
): Promise<void> {
  if (!("awaits" in unready)) return forge.disarm(number);
  if (unready.awaits === "absent") return;
  await forge.markReady(number);
  if (await forge.requiresUpToDate(base)) await forge.arm(number, { commit, method });
  else await forge.disarm(number);
}

async function whyNot(
  { forge, git, pull }: Offered,
  { commit, withoutCi, into, forge: address }: Spec,
  run: string,
): Promise<MergeOutcome | null> {
  const refused = (reason: Reason): MergeOutcome => ({ refused: reason });
  const again = `\`drover change continue ${run}\``;
  const tip = await forge.tip(pull.branch);
  if (tip === null && address.kind === "local") {
    const message = `${pull.branch} was deleted, and the work is kept. ${again} makes the branch again.`;
    return refused({ code: "branch_deleted", message });
  }
  if (tip === null) return refused(branchDeleted(run, pull.branch));
  if (pull.state === "closed") return refused(closedByHand(run, pull.url));
  if (tip !== commit) {
    const message = `${pull.branch} has commits that Drover has not proved. ${again} takes them in, and reviews and proves them.`;
    return refused({ code: "head_moved", message });
  }

  for (const login of (await forge.discussion(pull.number)).objectors) {
    if (!(await forge.canWrite(login))) continue;
    const message = `${login} has asked for changes on ${pull.url}. ${again} answers their comments. It can be merged once they approve, or the review is dismissed.`;
    return refused({ code: "changes_requested", message });
  }

  const parent = await forge.find(pull.base);
  if (parent && isDroversPull(parent) && parent.state !== "closed") {
    const message = `It is stacked on ${parent.url ?? parent.branch}. Merge that first.`;
    if (parent.state === "open") return refused({ code: "stacked", message });
    await forge.retarget(pull.number, parent.base);
    return { behind: parent.base };
  }
  if (parent && isDroversPull(parent) && into && into !== pull.base) {
    // What it was stacked on was rejected, and it has been moved off that.
    await forge.retarget(pull.number, into);
    return { behind: into };
  }
  const target = await forge.tip(pull.base);
  if (target === null) {
    const message = `There is no branch ${pull.base} to merge into. Create it, then merge again.`;
    return refused({ code: "no_target", message });
  }
  if (!(await isAncestor(git, target, commit))) return { behind: pull.base };

  const checks = await forge.checks(commit);
  const ci = ciState(checks);
  if (ci === "failed") {
    const names = checks.filter(({ state }) => state === "failed").map(({ name }) => name);
    return refused({
      code: "ci_failed",
      message: `${some(names)} failed on ${pull.url}. ${again} repairs that.`,
    });
  }
  return ci === "passed" || (ci === "absent" && withoutCi) ? null : { awaits: ci };
}

/** The merge has happened, so a branch that will not go is no failure. */
async function deleteBranch(
  forge: Forge,
  { branch }: PullRequest,
  { commit }: Spec,
  context: EffectContext,
): Promise<void> {
  if (await forge.deleteBranch(branch, commit).catch(() => false)) return;
  await context.note({ code: "branch_kept", message: `The forge would not delete ${branch}.` });
}

export async function closeOffered(
  world: World,
  spec: ReturnType<typeof closePull.spec>,
  context: EffectContext,
): Promise<{ merged: string | null }> {
  const { number, words } = spec;
  const forge = await connect(world, spec, context);
  const { mergeCommit, state } = await forge.pull(number);
  if (state === "open") {
    await forge.disarm(number);
    if (words)
      await forge.post(number, {
        key: `reject:${context.run}:${context.key}`,
        text: words,
        to: null,
      });
    await forge.close(number);
  }
  return { merged: mergeCommit };
}
