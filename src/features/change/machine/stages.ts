import { isRefusal, type Refusal, refuse } from "../../../kernel/machine.ts";

export const STAGES = ["intake", "apply", "review", "hydrate", "ship", "review-pr"] as const;

export type Stage = (typeof STAGES)[number];

export type StageState = "pending" | "active" | "ready" | "done" | "failed" | "skipped";

export type Progress = Readonly<Record<Stage, StageState>>;

export const STATUS_EVENTS = ["start", "advance", "finish", "reset", "skip", "fail"] as const;

export type StatusEvent = (typeof STATUS_EVENTS)[number];

interface Transition {
  readonly event: StatusEvent;
  readonly from: readonly StageState[];
  readonly to: StageState;
  readonly stages: readonly Stage[];
}

const REVIEWS: readonly Stage[] = ["review", "review-pr"];

/** Every move that a stage can make. It is the same in both lanes. */
const TRANSITIONS: readonly Transition[] = [
  { event: "start", from: ["pending"], to: "active", stages: STAGES },
  { event: "start", from: ["failed"], to: "active", stages: REVIEWS },
  { event: "advance", from: ["active"], to: "ready", stages: STAGES.slice(0, 4) },
  { event: "finish", from: ["active", "ready"], to: "done", stages: STAGES },
  { event: "reset", from: ["done", "ready", "skipped"], to: "active", stages: STAGES },
  { event: "skip", from: ["pending", "active"], to: "skipped", stages: STAGES.slice(1) },
  { event: "fail", from: ["active"], to: "failed", stages: REVIEWS },
];

export const ALL_PENDING = Object.fromEntries(STAGES.map((s) => [s, "pending"])) as Progress;

/** The stages that an event changes, cascades included, with their new states. */
export function transition(
  progress: Progress,
  event: StatusEvent,
  stage: Stage,
): Partial<Progress> | Refusal {
  const rows = TRANSITIONS.filter((row) => row.event === event && row.stages.includes(stage));
  const row = rows.find(({ from }) => from.includes(progress[stage]));
  if (!row) {
    const from = rows.flatMap((candidate) => candidate.from).join(" or ");
    const rule = from ? `needs ${stage} to be ${from}, and it is ${progress[stage]}` : undefined;
    return refuse("invalid_transition", `\`${event}\` ${rule ?? `never applies to ${stage}`}.`);
  }
  const later = STAGES.slice(STAGES.indexOf(stage) + 1);
  const set = (stages: readonly Stage[], state: StageState): Partial<Progress> => ({
    [stage]: row.to,
    ...Object.fromEntries(stages.map((other) => [other, state])),
  });
  const pending = (stages: readonly Stage[]): Stage[] =>
    stages.filter((other) => progress[other] === "pending");

  if (event === "finish") return set(pending(later.slice(0, 1)), "active");
  if (event === "reset") return set(later, "pending");
  return set(event === "skip" ? pending(later) : [], "skipped");
}

/** The table alone would let a person activate two stages, or one out of order. */
export function transitionInOrder(
  progress: Progress,
  event: StatusEvent,
  stage: Stage,
): Partial<Progress> | Refusal {
  const changes = transition(progress, event, stage);
  const current = currentStage(progress);
  if (isRefusal(changes) || changes[stage] !== "active" || current === null) return changes;
  if (STAGES.indexOf(current) >= STAGES.indexOf(stage)) return changes;
  const message = `${stage} cannot become active while ${current} is ${progress[current]}. Finish or skip ${current} first.`;
  return refuse("invalid_transition", message);
}

/** The first stage that is neither done nor skipped. */
export function currentStage(progress: Progress): Stage | null {
  return STAGES.find((stage) => !["done", "skipped"].includes(progress[stage])) ?? null;
}

export function activated(changes: Partial<Progress>): Stage | undefined {
  return STAGES.find((stage) => changes[stage] === "active");
}
