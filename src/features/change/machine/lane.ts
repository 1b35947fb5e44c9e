import type { ChangeDraft } from "./events.ts";

/** It waits for the plan if there is to be one, because a task count is a fact and not a forecast. */
export function chooseLane(draft: ChangeDraft): void {
  const { lane, facts, params, settings } = draft.state;
  if (lane) return;
  const asked = settings.lane ?? params.lane;
  if (facts.plan) {
    const { tasks } = facts.plan;
    const bySize = tasks <= params.limits.lightMaxTasks ? "light" : "full";
    const by = asked ? "flag" : "task_count";
    draft.add({ type: "lane.chosen", lane: asked ?? bySize, by, tasks });
  } else if (facts.intake?.large && asked !== "light") {
    draft.add({ type: "lane.chosen", lane: "full", by: "large_intake", tasks: null });
  } else if (facts.intake?.small && asked !== "full") {
    draft.add({ type: "lane.chosen", lane: "light", by: "small_intake", tasks: null });
  }
}
