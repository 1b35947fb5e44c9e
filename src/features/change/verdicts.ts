import { checkoutOf } from "../../adapters/git/git.ts";
import type { App } from "../../app/app.ts";
import { loadApprovedConfig, loadConfig } from "../../app/config/load.ts";
import { chooseShipping } from "../../app/shipping.ts";
import { requireFitting } from "../../app/text-limit.ts";
import { briefOf } from "../../app/views/brief.ts";
import { spanOf } from "../../app/views/diff.ts";
import { InputError } from "../../kernel/errors.ts";
import { clipWords } from "../../kernel/text.ts";
import type { MergeMethod } from "../../steps/forge.ts";
import { haveAncestorsLanded } from "./ancestors.ts";
import { sinceShipped } from "./local-branch.ts";
import { alreadyMerged, type UserDecision } from "./machine/verdicts.ts";
import { shipState } from "./record.ts";

// What a person says of a change, as commands for its run.

/** It goes through the inbox, so it also reaches a change that another process is polling for. */
export async function say(app: App, id: string, verdict: UserDecision): Promise<void> {
  if (verdict.type === "revise") {
    // The rework would be paid for, and then have nowhere to be committed.
    const since = await sinceShipped(app, briefOf(app, await app.engine.view(id)));
    if (since?.code === "head_moved") throw InputError.from(since);
    if (since?.code === "merged") throw InputError.from(alreadyMerged(id).refused);
  }
  await app.engine.send(id, verdict.type === "accept" ? verdict : { ...verdict, wakes: true });
}

export async function revision(app: App, feedback: string): Promise<UserDecision> {
  requireFitting(feedback, "The revision");
  const words = feedback.trim() ? await app.world.blobs.put(feedback) : null;
  return { type: "revise", words, gist: gistOf(app, feedback) };
}

/** It may become a commit's subject, so it is redacted before it is cut. */
export const gistOf = ({ world }: App, text: string): string => clipWords(world.redact(text), 100);

/** A page or a conversation may have been open since before the change was revised. */
export async function requireCommit(app: App, id: string, seen: string | null): Promise<void> {
  const record = await app.engine.view(id);
  const { shipped, progress } = shipState(record);
  // One that is being revised still has its old commit, and a queue would wait for the new one.
  const isReworked = progress.ship === "pending" && record.summary.status !== "cancelled";
  if (!isReworked && (shipped?.commit ?? null) === seen) return;
  const message = isReworked
    ? `Change ${id} has work still to do. Look at it again once it has shipped.`
    : `Change ${id} is not at the commit that you looked at. Look at it again first.`;
  throw new InputError(isReworked ? "not_shipped" : "head_moved", message);
}

/** The commit that a change offers now. Null if it has none. */
export async function commitOf(app: App, id: string): Promise<string | null> {
  return shipState(await app.engine.view(id)).shipped?.commit ?? null;
}

export async function mergeOrder(
  app: App,
  id: string,
  flags: {
    /** The commit that a person agreed to. A queue that merges by itself has none. */
    seen: string | undefined;
    method?: MergeMethod;
    allowUnchecked?: boolean;
    accept?: boolean;
    /** Changes that it builds on, and whose code is to be left out. */
    without?: readonly string[] | undefined;
  },
): Promise<UserDecision> {
  const state = shipState(await app.engine.view(id));
  const { repo } = state.params.site;
  const ancestorsLanded = await haveAncestorsLanded(app, state, flags.without);
  const root = checkoutOf(repo);
  const method = flags.method ?? (await loadConfig(app.env, root)).forge.merge_method;
  const { seen, allowUnchecked = false } = flags;
  const refusesUntested =
    seen === undefined && !(await loadApprovedConfig(app.env, root)).queue?.merge_untested;
  return {
    type: "merge",
    ...(seen !== undefined && { seen }),
    method,
    allowUnchecked,
    ancestorsLanded,
    ...(flags.accept && { accept: true }),
    ...(refusesUntested && { refusesUntested }),
    ...(flags.without && { leavesStack: true }),
  };
}

/** Typing the command gives permission to push. */
export async function offerAnew(app: App, id: string): Promise<UserDecision> {
  const { repo } = shipState(await app.engine.view(id)).params.site;
  const config = await loadConfig(app.env, checkoutOf(repo));
  const { forge } = await chooseShipping(app, repo, config, { push: true });
  return { type: "offer", forge };
}

export async function diffOf(
  app: App,
  id: string,
  flags: { stat?: boolean },
): Promise<{ id: string; base: string; commit: string; diff: string }> {
  const { git, base, commit } = await spanOf(app, await app.engine.view(id));
  const how = ["--no-ext-diff", "--no-color", flags.stat ? "--stat" : "--patch"];
  return { id, base, commit, diff: await git.run(["diff", ...how, base, commit]) };
}
