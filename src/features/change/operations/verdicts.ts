import type { App } from "../../../app/app.ts";
import type { RunBrief } from "../../../app/run-view.ts";
import { findRun } from "../../../app/runs.ts";
import { InputError, type Reason } from "../../../kernel/errors.ts";
import { showRun } from "../../../kernel/remedy.ts";
import { carriedOn, look, named, type OfRun, standing } from "../../../operations/acting.ts";
import { operation } from "../../../operations/operation.ts";
import type { MergeMethod } from "../../../steps/forge.ts";
import { describeFinding } from "../../../steps/proof.ts";
import { describeStrength } from "../../../steps/strength.ts";
import { shipOf } from "../record.ts";
import { commitOf, mergeOrder, requireCommit, revision, say } from "../verdicts.ts";

interface OfCommit extends OfRun {
  /** The commit that the person looked at. A command gives none, and means the one that it has now. */
  readonly commit?: string;
}

async function meant(app: App, { id: prefix, commit }: OfCommit): Promise<Required<OfCommit>> {
  const id = await findRun(app, prefix);
  if (commit !== undefined) await requireCommit(app, id, commit);
  return { id, commit: commit ?? (await commitOf(app, id)) ?? "" };
}

/** Why a run that was ordered merged has not been. Null if it has, or may yet be. */
export function whyNotMerged(run: RunBrief): Reason | null {
  const { merged, notMerged } = shipOf(run);
  if (notMerged || merged || run.status !== "succeeded") return notMerged ?? null;
  return { code: "merge_dropped", message: "The order was dropped.", remedies: [showRun(run.id)] };
}

export const ACCEPT_CHANGE = operation({
  name: "accept_change",
  route: "POST /runs/{id}/accept",
  summary: "Say that the findings that hold a change's proof are fine, so that it can be merged",
  input: ({ requests, ofRun }) => requests.accept.extend(ofRun),
  output: ({ replies }) => replies.Standing,
  destructive: true,
  async caution(app, { id, commit }) {
    const run = await look(app, id);
    await requireCommit(app, run.id, commit);
    const findings = (shipOf(run).proof?.findings ?? []).map(describeFinding);
    return [`This accepts what the proof of ${named(run)} found:`, ...findings].join("\n");
  },
  async run(app, request: OfCommit) {
    const { id, commit } = await meant(app, request);
    await say(app, id, { type: "accept", commit });
    return { id };
  },
  reply: standing,
});

export const REVISE_CHANGE = operation({
  name: "revise_change",
  route: "POST /runs/{id}/revise",
  summary:
    "Send a change, or a finished loop or workflow, back to an agent, to be put right, reviewed and proved again",
  input: ({ requests, ofRun }) => requests.revise.extend(ofRun),
  output: ({ replies }) => replies.Standing,
  async run(app, { id: prefix, text }: OfRun & { text: string }) {
    const id = await findRun(app, prefix);
    await say(app, id, await revision(app, text));
    return { id };
  },
  reply: carriedOn,
});

export const REJECT_CHANGE = operation({
  name: "reject_change",
  route: "POST /runs/{id}/reject",
  summary: "Give a change up, and close its pull request",
  input: ({ requests, ofRun }) => requests.reject.extend(ofRun),
  output: ({ replies }) => replies.Standing,
  destructive: true,
  caution: async (app, { id }) =>
    `This gives up ${named(await look(app, id))}, and closes its pull request if it has one.`,
  async run(app, { id: prefix, text }: OfRun & { text?: string }) {
    const id = await findRun(app, prefix);
    await say(app, id, { type: "reject", words: text?.trim() || null });
    return { id };
  },
  reply: carriedOn,
});

export const MERGE_CHANGE = operation({
  name: "merge_change",
  route: "POST /runs/{id}/merge",
  summary:
    "Order a change, or a finished loop or workflow, merged. Its `merged` or `notMerged` says how that ends",
  input: ({ requests, ofRun }) => requests.merge.extend(ofRun),
  output: ({ replies }) => replies.Standing,
  destructive: true,
  async caution(app, { id, commit, accept }) {
    const run = await look(app, id);
    await requireCommit(app, run.id, commit);
    const { base, proof } = shipOf(run);
    const findings = accept && proof?.verdict === "held" ? proof.findings : [];
    return [
      `This merges ${named(run)} into ${base?.name ?? "its base"}, and cannot be undone. ${proof ? `Its proof is ${proof.verdict}` : "It is proved first"}.`,
      ...(proof?.strength.grade === "untested" ? [describeStrength(proof.strength)] : []),
      ...(findings.length > 0 ? ["It also accepts what the proof found:"] : []),
      ...findings.map(describeFinding),
    ].join("\n");
  },
  async run(
    app,
    request: OfCommit & { method?: MergeMethod; allowUnchecked?: boolean; accept?: boolean },
  ) {
    const { id, commit } = await meant(app, request);
    await say(app, id, await mergeOrder(app, id, { ...request, seen: commit }));
    return { id };
  },
  async reply(call, request) {
    const run = await carriedOn(call, request);
    // Any other reason is in the reply, as `notMerged`.
    const why = whyNotMerged(run);
    if (why?.code !== "merge_dropped") return run;
    throw new InputError(why.code, why.message, { remedies: why.remedies });
  },
});
