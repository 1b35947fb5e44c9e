import { type Text, when } from "../../../steps/context/prompt.ts";
import type { Parent } from "../../../steps/starting-point.ts";
import { type ChangeState, workspaceOf } from "./state.ts";

// What a queued change's agents are told of the changes ahead of it.

const MAX_REQUEST_CHARS = 8000;
const MAX_WORK_CHARS = 60_000;

function parent({ title, request, repo }: Parent, work: Text = ""): Text {
  const values = { title, repo: repo ?? "", request: { blob: request, most: MAX_REQUEST_CHARS } };
  return { template: "parent", values: { ...values, work } };
}

export function wholeGoal({ params: { goal } }: ChangeState): Text {
  if (!goal) return "";
  const values = { goal: { blob: goal.request }, plan: { blob: goal.plan } };
  return { template: "part-of-goal", values };
}

export function parents({ settings: { follows = [], queued } }: ChangeState): Text {
  if (follows.length === 0) return "";
  const values = { parents: follows.map((it) => parent(it)), is_early: when(queued) };
  return { template: "parents", values };
}

/** Each parent again, and what has really been done since the intake was written. */
export function parentsWork(state: ChangeState): Text {
  const { meanwhile, settings } = state;
  const from = meanwhile?.since;
  const to = workspaceOf(state).base.commit;
  const told = (settings.follows ?? []).map((it) => {
    const blob = meanwhile?.elsewhere.find(({ run }) => run === it.run)?.work;
    return parent(it, blob ? { blob, most: MAX_WORK_CHARS } : "");
  });
  const diff = from && from !== to ? { diff: { from, to } } : "";
  return [told, { template: "parents-diff", values: { diff } }];
}

/** For a change that has no turn of its own in which to check its intake. */
export function baseMoved(state: ChangeState): Text {
  const { meanwhile, facts, params } = state;
  if (!meanwhile || !facts.intake) return "";
  const holds = meanwhile.holds.map((title) => `- ${title}`).join("\n");
  const values = { since: meanwhile.since, holds, dir: params.site.documentsDir };
  return { template: "base-moved", values };
}
