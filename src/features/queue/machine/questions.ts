import { remedy } from "../../../kernel/remedy.ts";
import { count, lastPart, shortSha } from "../../../kernel/text.ts";
import type { Question } from "../../../kernel/waits.ts";
import { inOrder } from "./dependencies.ts";
import { type Entry, type Mode, type Plan, type QueueState, startable } from "./state.ts";

const WHAT_IT_DOES: Readonly<Record<Mode, string>> = {
  "cherry-pick-ladder": "offers each change, for you to merge after review",
  "merge-auto": "merges each pull request as it completes",
  "stacked-prs": "stacks each change on the one before, for you to merge after review",
};

const SOURCES = { flag: "as you asked", config: "from the config", default: "the default" };

const YES_OR_NO = [
  { id: "yes", label: "Go ahead" },
  { id: "no", label: "Not now" },
];

function line({ id, title, repo, after }: Entry): string {
  return `${id}  ${title} (${lastPart(repo)}${after.length > 0 ? `, after ${after.join(", ")}` : ""})`;
}

function offer(entry: Entry, commit: string | undefined): string {
  const work = entry.standing?.work;
  if (!work || !commit) return line(entry);
  const held = work.holds.length > 0 ? ", whose proof is held" : "";
  return `${line(entry)} at ${shortSha(commit)}${held}${work.grade === "untested" ? " (untested)" : ""}`;
}

export function describeMode({ mode, modeSource }: Plan): string {
  return `${mode} (${SOURCES[modeSource]}), which ${WHAT_IT_DOES[mode]}`;
}

/** The one confirmation that a queue asks for. */
export function startQuestion(
  state: QueueState,
  plan: Plan,
  listed: readonly string[] = startable(state),
): Question {
  const { mode } = plan;
  const entries = inOrder({ ...state, plan }).filter(
    (it) => it.state !== "merged" && listed.includes(it.id) && startable(state).includes(it.id),
  );
  const chained =
    mode === "merge-auto" &&
    entries.some((it) =>
      it.after.some((id) => entries.some((other) => other.id === id && other.repo === it.repo)),
    );
  const misfit = chained
    ? " A change that follows another begins only once that has merged; the mode stacked-prs would build on it unmerged."
    : "";
  const later = plan.notBefore ? ` ${plan.notBefore.reason.message}` : "";
  const message = `Run ${count(entries.length, "change")} in ${describeMode(plan)}?${later}${misfit}`;
  return {
    reason: {
      code: "confirm_queue",
      message,
      ...(chained && {
        remedies: [remedy("Build on it unmerged", "repeat_with", { mode: "stacked-prs" })],
      }),
    },
    details: entries.map(line),
    options: YES_OR_NO,
    text: null,
  };
}

export function mergeQuestion(state: QueueState): Question {
  const entries = inOrder(state).filter(
    (it) => state.landing?.ids.includes(it.id) && !["merged", "skipped"].includes(it.state),
  );
  const message = `Merge ${count(entries.length, "change")}, in this order? That cannot be undone.`;
  return {
    reason: { code: "confirm_merge", message },
    details: entries.map((it) => offer(it, state.landing?.commits[it.id])),
    options: YES_OR_NO,
    text: null,
  };
}
