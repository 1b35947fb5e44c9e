import { shortSha } from "../../../kernel/text.ts";
import { type commitChange, MESSAGE_REFUSED, messageRefused } from "../../../steps/ship.ts";
import type { ChangeDraft } from "./events.ts";
import { endWork } from "./sequencer.ts";
import type { ChangeState, Todo } from "./state.ts";
import { holdFor, repair, send } from "./todos.ts";

export function afterCommit(
  draft: ChangeDraft,
  result: ReturnType<typeof commitChange.result>,
): Todo[] {
  if ("shipped" in result) {
    const { shipped } = result;
    draft.add({ type: "commit.made", shipped });
    endWork(draft, "succeeded", `${shortSha(shipped.commit)} on ${draft.state.params.site.branch}`);
    return [];
  }
  const { rejected: output, lastLines, ofMessage: refused } = result;
  if (refused) {
    endWork(draft, "failed", MESSAGE_REFUSED);
    draft.add({ type: "message.refused" });
    const { refusedMessages, params } = draft.state;
    return refusedMessages > params.limits.maxRepairs
      ? [awaitMessage(draft.state, lastLines)]
      : [send({ for: "reword", output, refused })];
  }
  const what = "the repository's commit hook refused the commit";
  endWork(draft, "failed", what);
  const duty = { for: "repair", what, output } as const;
  return repair(draft, duty, { code: "commit_rejected", message: lastLines });
}

/** The code is proved and reviewed, so the change does not fail for want of a message. */
export function awaitMessage({ params }: ChangeState, why: string): Todo {
  return holdFor(messageRefused(params.site.documentsDir, why));
}
