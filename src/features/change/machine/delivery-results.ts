import { noted } from "../../../kernel/common-events.ts";
import { invariant, type Reason } from "../../../kernel/errors.ts";
import type { EffectInput } from "../../../kernel/machine.ts";
import { isRecord } from "../../../kernel/record.ts";
import { remedy } from "../../../kernel/remedy.ts";
import { shortSha, some } from "../../../kernel/text.ts";
import { outageWaitMs } from "../../../steps/forge.ts";
import {
  closePull,
  followMergeQueue,
  type Limited,
  leaveMergeQueue,
  mergeChange,
  publish,
  restack,
  type Unreached,
} from "../../../steps/ship.ts";
import { pollPull, replyToComments, writeFolder } from "./contracts.ts";
import type { ChangeDraft } from "./events.ts";
import { afterMerge, decline } from "./merge.ts";
import { afterLeaving, afterQueueLook } from "./merge-queue.ts";
import { afterPoll, catchUp } from "./review-pr.ts";
import { afterStop } from "./secrets.ts";
import { endWork } from "./sequencer.ts";
import type { Todo, Work } from "./state.ts";
import { backToApply, holdFor, move } from "./todos.ts";
import { rejection } from "./verdicts.ts";

const isLimited = (value: unknown): value is Limited =>
  isRecord(value) && "limitedUntilMs" in value;

const isUnreached = (value: unknown): value is Unreached => isRecord(value) && "unreached" in value;

/** Records what work on a forge came to, ends it, and returns what comes next. */
export function afterDelivery(draft: ChangeDraft, done: Work, input: EffectInput): Todo[] {
  const { value, at } = input;
  const { waits = 0, ...work } = done;
  if (isLimited(value)) {
    endWork(draft, "limited", value.reason.message);
    return [{ do: "wait", untilMs: value.limitedUntilMs, reason: value.reason }, work];
  }
  if (isUnreached(value)) return afterOutage(draft, work, { ...value, waits, at });
  if (work.do === "publish") return afterPublish(draft, publish.result(input));
  if (work.do === "restack") return afterRestack(draft, work, restack.result(input));
  endWork(draft, "succeeded", work.do === "reply" ? replyToComments.result(input).summary : "");
  switch (work.do) {
    case "record": {
      const snapshot = writeFolder.result(input);
      const pr = draft.state.delivery.pull?.url ?? null;
      draft.add(
        { type: "snapshot.taken", snapshot },
        { type: "folder.written", tree: snapshot.tree, pr },
      );
      return [];
    }
    case "poll":
      return afterPoll(draft, pollPull.result(input), { nth: work.nth, at });
    case "merge":
      return afterMerge(draft, mergeChange.result(input), { nth: work.nth, at });
    case "follow-merge-queue":
      return afterQueueLook(draft, work, followMergeQueue.result(input), at);
    case "leave-merge-queue":
      return afterLeaving(draft, leaveMergeQueue.result(input));
    case "reply":
      draft.add({ type: "comments.answered" });
      return [];
    default: {
      invariant(work.do === "close", `${work.do} is no part of delivery`);
      const { merged } = closePull.result(input);
      if (!merged) return rejection(draft, work.words);
      draft.add({ type: "change.merged", commit: merged, byDrover: false });
      return [];
    }
  }
}

/** The work is owed again as it was, so no look, round or attempt is spent on an outage. */
function afterOutage(
  draft: ChangeDraft,
  work: Work,
  { unreached, waits, at }: Unreached & { waits: number; at: number },
): Todo[] {
  endWork(draft, "deferred", "the forge did not answer");
  const told = (then: string): Reason => ({
    ...unreached,
    message: `${unreached.message}\n${then}`,
  });
  const waitMs = outageWaitMs(draft.state.params.watching, waits);
  if (waitMs === null)
    return [
      holdFor(
        told("Drover has stopped trying. The work is kept: resume it once the forge is back."),
      ),
      work,
    ];
  return [
    { do: "wait", untilMs: at + waitMs, reason: told("Drover will try again by itself.") },
    { ...work, waits: waits + 1 },
  ];
}

function afterPublish(draft: ChangeDraft, result: ReturnType<typeof publish.result>): Todo[] {
  if ("moved" in result) {
    endWork(draft, "deferred", "someone else has pushed to the branch");
    return catchUp(draft);
  }
  if ("secret" in result) {
    endWork(draft, "failed", "it may hold a secret");
    return afterStop(draft, result.secret);
  }
  if ("stuck" in result) {
    endWork(draft, "failed", result.stuck.code.replaceAll("_", " "));
    return [holdFor(result.stuck)];
  }
  draft.add({ type: "branch.published", ...result });
  endWork(draft, "succeeded", result.publication.pr ?? "");
  return [];
}

function afterRestack(
  draft: ChangeDraft,
  { onto, branch, footing }: Work & { do: "restack" },
  result: ReturnType<typeof restack.result>,
): Todo[] {
  const { run, delivery } = draft.state;
  if ("refused" in result) {
    endWork(draft, "failed", result.refused.code.replaceAll("_", " "));
    // What it was to stand on has a conflict of its own now, which the queue will meet first.
    if (result.refused.code === "pick_conflict") return [];
    return delivery.merging ? decline(draft, result.refused) : [holdFor(result.refused)];
  }
  if ("conflict" in result) {
    endWork(draft, "failed", `it conflicts with ${branch}`);
    const message = `It conflicts with ${branch}, in ${some(result.conflict)}.`;
    const remedies = [remedy("Have its author resolve that", "revise_change", { id: run })];
    return decline(
      draft,
      { code: "merge_conflict", message, remedies },
      onto === "base" ? branch : null,
    );
  }
  const { conflicts: files, head, base } = result;
  draft.add({ type: "change.restacked", onto, branch, ...result });
  const tip = shortSha(onto === "base" ? base.commit : head.commit);
  endWork(
    draft,
    "succeeded",
    `onto ${branch} at ${tip}${files.length > 0 ? ", with conflicts" : ""}`,
  );
  if (footing && files.length === 0) return [move("reset", "review-pr")];
  if (onto === "base" && files.length === 0) return delivery.merging ? [] : backToApply(draft);

  const message = `${branch} has commits that Drover did not make. They are taken in, and the change is reviewed and proved again.`;
  if (onto === "branch") draft.add(noted("commits_taken_in", message));
  if (delivery.merging)
    decline(draft, {
      code: "head_moved",
      message: `${branch} has commits that you had not agreed to merge. Read them, then order the merge again.`,
      remedies: [remedy("Read it", "get_diff", { id: run })],
    });
  if (files.length === 0) return [move("reset", "review")];
  return backToApply(draft);
}
