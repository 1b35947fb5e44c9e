import { hasEnded, isUnderWay } from "../../kernel/run.ts";
import { isSecretStop } from "../../steps/ship.ts";
import type { RunView } from "./run.ts";

/** What a person can do about a run now, besides answering its questions. */
export type Action =
  | "start"
  | "resume"
  | "retry"
  | "accept"
  | "merge"
  | "revise"
  | "reject"
  | "steer"
  | "pause"
  | "cancel";

/** `attended` says that a process has the run, so that a wait ends by itself. */
export function actionsFor(run: RunView, attended: boolean): Action[] {
  const { kind, status, reason, questions, change, queue } = run;
  const code = reason?.code;
  const isOpen = !hasEnded(status);
  const isIdle = !isUnderWay(run) && code !== "interrupted";
  const isStopped =
    status === "waiting" && questions.length === 0 && code !== "queued" && code !== "not_started";
  const isOffered =
    isIdle && status !== "cancelled" && !change?.merged && change?.progress.ship === "done";
  const isHeld = change?.proof?.verdict === "held" && !change.accepted;
  const hasSecret = isIdle && Boolean(change) && isSecretStop(reason);
  const canLand =
    code !== "confirm_merge" &&
    queue?.entries.some(({ state }) => state === "done" || state === "halted");
  const offers: Record<Action, boolean | null | undefined> = {
    start: code === "not_started",
    resume: (isStopped && (!attended || code === "usage_limit")) || (queue && status === "failed"),
    retry: (change || run.generate) && status === "failed",
    accept: (isOffered && isHeld) || hasSecret,
    merge:
      (isOffered && !isHeld && !hasSecret && change.proof?.verdict !== "failed") ||
      (isIdle && canLand),
    revise: isOffered || hasSecret,
    reject: isOffered || hasSecret,
    steer: (kind === "loop" && isOpen) || (kind === "workflow" && isUnderWay(run)),
    pause: isOpen && (status === "running" || attended),
    cancel: isOpen && !isOffered,
  };
  return (Object.keys(offers) as Action[]).filter((action) => offers[action]);
}
