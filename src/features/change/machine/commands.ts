import { isRefusal, type Refusal, refuse } from "../../../kernel/machine.ts";
import { withGoal } from "../../../steps/ship.ts";
import { grantCycle } from "./answers.ts";
import type { ChangeDraft } from "./events.ts";
import { endWork, proceed } from "./sequencer.ts";
import { dropSideBaseline } from "./side-baseline.ts";
import { type Stage, type StatusEvent, transitionInOrder } from "./stages.ts";
import type { Lane, Reloadable, Settings, Todo } from "./state.ts";
import { type Steer, steer } from "./steer.ts";
import type { DocumentFacts } from "./survey.ts";
import { expose, reopen } from "./todos.ts";
import { decideTurn, type Turn } from "./turns.ts";
import { alreadyMerged, decideUserDecision, type UserDecision } from "./verdicts.ts";

export interface Resume {
  readonly type: "resume";
  /** Give a failed change another go. Without it, a spent budget stays spent. */
  readonly retry?: boolean;
  readonly lane?: Lane;
  readonly settings?: Partial<Settings>;
  readonly config?: Reloadable;
}

export type ChangeCommand =
  | Resume
  | UserDecision
  | Steer
  | Turn
  | {
      readonly type: "move";
      readonly event: StatusEvent;
      readonly stage: Stage;
      readonly wakes: true;
    }
  | { readonly type: "refresh"; readonly facts: DocumentFacts };

export function decideCommand(draft: ChangeDraft, command: ChangeCommand): Refusal | null {
  switch (command.type) {
    case "resume":
      return resume(draft, command);
    case "move":
      return moveByHand(draft, command.event, command.stage);
    case "refresh":
      return refresh(draft, command.facts);
    case "steer":
      return steer(draft, command);
    case "enqueue":
    case "release":
    case "catch-up":
    case "unmerge":
      return decideTurn(draft, command);
    default:
      return decideUserDecision(draft, command);
  }
}

function resume(draft: ChangeDraft, command: Resume): Refusal | null {
  const { ending, retry, underway, lane, run, params } = draft.state;
  const retrying = ending?.status === "failed" && command.retry === true;
  if (ending && !retrying) return null;
  const topic = underway?.work.do === "ask" ? underway.work.topic : null;
  const newLane = command.lane === lane ? undefined : command.lane;
  if (newLane && topic !== "rework" && !retrying) {
    const message = `The lane is chosen once. It can change only when ${run} has failed or has spent its rework cycles.`;
    return refuse("lane_fixed", message);
  }

  // Work that was begun under the old settings is begun again under the new.
  const outdated =
    (command.config || command.settings?.checks) &&
    ["commit", "hook", "publish", "merge", "wait"].includes(underway?.work.do ?? "") &&
    underway?.rest[0]?.do !== "leave-merge-queue";
  if (outdated) endWork(draft, "cancelled", "its settings were replaced");
  // Files are copied as the worktree is made, and no code has been written in one that has no baseline.
  const copiesMore =
    underway?.work.do === "hold" &&
    ["env_not_copied", "check_cannot_start"].includes(underway.work.reason.code) &&
    command.config?.furnishing.copy.some((it) => !params.furnishing.copy.includes(it));
  if (command.config || command.settings?.checks || command.settings?.setup)
    dropSideBaseline(draft);
  if (command.config) draft.add({ type: "config.reloaded", config: command.config });
  if (command.settings) {
    const { checks } = command.settings;
    const kept = checks && { checks: withGoal(params.origin?.goal ?? [], checks) };
    draft.add({ type: "settings.changed", settings: { ...command.settings, ...kept } });
  }
  if (newLane) {
    const tasks = draft.state.facts.plan?.tasks ?? null;
    draft.add({ type: "lane.chosen", lane: newLane, by: "flag", tasks });
  }
  expose(draft);
  if (retrying) {
    draft.add({ type: "change.reopened" });
    proceed(draft, retry);
  } else if (copiesMore) {
    draft.add({ type: "work.ended" });
    proceed(draft, [{ do: "worktree" }, { do: "baseline" }, ...underway.rest]);
  } else if (outdated && underway) {
    proceed(draft, underway.work.do === "hook" ? [underway.work, ...underway.rest] : []);
  } else if (topic === "rework" && (command.lane || command.retry)) {
    draft.add({ type: "work.ended" });
    proceed(draft, grantCycle(draft, null, null));
  } else if (topic === "gate" || topic === "no-change") {
    // The person may have edited the intake or the code, so the question is thought out again.
    draft.add({ type: "work.ended" });
    proceed(draft, []);
  }
  return null;
}

/** The change makes the move, runs its hooks and stops: the person decides when it goes on. */
function moveByHand(draft: ChangeDraft, event: StatusEvent, stage: Stage): Refusal | null {
  const { progress, snapshot, run, delivery } = draft.state;
  if (delivery.merged) return alreadyMerged(run);
  if (!snapshot) {
    return refuse("not_prepared", `Change ${run} has no worktree yet. Resume it first.`);
  }
  const changes = transitionInOrder(progress, event, stage);
  if (isRefusal(changes)) return changes;
  endWork(draft, "cancelled", `you ran \`${event} ${stage}\``);
  reopen(draft);
  expose(draft);
  const message = `You ran \`${event} ${stage}\`, and the change waits for you to resume it.`;
  const stop: Todo = { do: "hold", reason: { code: "moved_by_hand", message } };
  proceed(draft, [{ do: "move", event, stage, byHand: true }, stop]);
  return null;
}

/** A missing or malformed document leaves what was known of it alone. */
function refresh(draft: ChangeDraft, found: DocumentFacts): null {
  const { intake, plan } = draft.state.facts;
  const facts = { intake: found.intake ?? intake, plan: found.plan ?? plan };
  if (JSON.stringify(facts) !== JSON.stringify({ intake, plan })) {
    draft.add({ type: "documents.refreshed", facts });
  }
  return null;
}
