import { invariant } from "../../../kernel/errors.ts";
import { clip, some } from "../../../kernel/text.ts";
import {
  archive,
  changeGap,
  endFire,
  endStep,
  raiseCard,
  registerGap,
  writeLedger,
} from "./acts.ts";
import { crossRedLine } from "./claims.ts";
import { BOUNDS } from "./definition.ts";
import type { Ledger, Round } from "./edges.ts";
import type { LoopDraft } from "./events.ts";
import { directiveId, roundLine } from "./markdown.ts";
import { markFolded } from "./queue.ts";
import type { Attempt, Job, LoopState, OpenRound } from "./state.ts";

// How a round ends, and what becomes of work that did not close it.

const MAX_RED_LINES = 12;

type Verifying = OpenRound & { readonly attempt: Attempt };

export function verifying({ open }: LoopState): Verifying {
  invariant(open?.attempt, "an attempt is being verified");
  return { ...open, attempt: open.attempt };
}

export function redResult(what: string, output = ""): Ledger["red"] {
  const lines = output.trimEnd().split("\n").slice(-MAX_RED_LINES);
  return { what: clip(what, 500), lines: lines.map((line) => line.slice(0, 300)).join("\n") };
}

/** The edits stay for another attempt at the same round, until the attempts are used up. */
export function red(
  draft: LoopDraft,
  { what, output }: { what: string; output?: string | undefined },
  at: number,
): void {
  const open = verifying(draft.state);
  const failures = open.failures + 1;
  if (failures >= BOUNDS.attempts) {
    giveUp(draft, what, at, output);
    return;
  }
  const line = `Round ${draft.state.ledger.round}, attempt ${failures}: ${what}`;
  writeLedger(draft, { red: redResult(line, output) });
  archive(draft, "rounds", `- ${clip(line, 500)}`);
  endStep(draft, open.attempt.step, "verify", "failed", line);
  draft.add({ type: "round.advanced", open: { ...open, failures, attempt: null } });
}

export function giveUp(draft: LoopDraft, what: string, at: number, output = ""): void {
  const { job } = verifying(draft.state);
  writeLedger(draft, {
    red: redResult(`Round ${draft.state.ledger.round} was undone: ${what}`, output),
  });
  shelve(draft, job, { tried: true, blockedOn: null });
  finish(draft, "failed", what, at);
}

export function breach(draft: LoopDraft, what: string, at: number): void {
  giveUp(draft, `it crossed a red line: ${what}`, at);
  crossRedLine(draft, `${what}. The round was undone`);
}

export function askOwner(draft: LoopDraft, name: string, at: number): void {
  const { job, attempt } = verifying(draft.state);
  const ask = {
    question: `May the loop make changes of the kind "${name}"?`,
    why: `"${job.slice.item}" changes ${some(attempt.diff.paths)}.`,
    options: ["Allow them", "Refuse them"],
  };
  const card = raiseCard(draft, ask, { ownerOnly: name });
  shelve(draft, job, { tried: false, blockedOn: card });
  if (job.for === "slice") writeLedger(draft, { slice: attempt.write.next ?? null });
  finish(draft, "failed", `${name} is the owner's to allow: ${card}`, at, true);
}

/** Work that cannot go on becomes a gap. A directive stays in the queue, unless it waits for a card. */
function shelve(
  draft: LoopDraft,
  job: Job,
  marks: { tried: boolean; blockedOn: string | null },
): void {
  const waits = marks.blockedOn !== null;
  if (job.gap) changeGap(draft, job.gap, marks);
  else if (job.for === "slice" || (waits && job.for === "directive"))
    registerGap(draft, { ...job.slice, ...marks, blocking: waits });
  if (job.for === "slice") writeLedger(draft, { slice: null });
  if (waits && job.directive !== null) markFolded(draft, job.directive);
}

export function finish(
  draft: LoopDraft,
  outcome: Round["outcome"],
  evidence: string,
  at: number,
  waits = false,
): void {
  const { job, attempt } = verifying(draft.state);
  const { paths, added, removed, net } = attempt.diff;
  const isClosed = outcome === "closed" || outcome === "held";
  const isConvergence = job.for === "converge";
  const source = job.directive === null ? job.gap : directiveId({ number: job.directive });
  const change =
    paths.length > 0 ? `${some(paths)} +${added} -${removed}, net ${net}` : "no file changed";
  const tag = isConvergence ? "CONVERGE" : source;
  const round = { outcome, tag, item: job.slice.item, change, evidence };
  // Waiting for the owner, and finding nothing to remove, are neither progress nor a stall.
  const moved = isClosed && paths.length > 0;
  const line = logRound(
    draft,
    round,
    moved ? "moved" : (waits && !isConvergence) || (isClosed && isConvergence) ? "neutral" : "idle",
    at,
  );
  endStep(draft, attempt.step, "verify", outcome === "closed" ? "succeeded" : outcome, line);
  if (!isClosed && paths.length > 0) draft.add({ type: "worktree.spoiled" });
  if (isConvergence && isClosed && draft.state.roundsThisFire > 0) endFire(draft, at);
}

export function logRound(
  draft: LoopDraft,
  facts: Omit<Round, "number">,
  progress: "moved" | "neutral" | "idle",
  at: number,
): string {
  const { ledger, params } = draft.state;
  const round = {
    ...facts,
    change: clip(facts.change, 400),
    evidence: clip(facts.evidence, 1000),
    number: ledger.round,
  };
  const line = roundLine(round);
  archive(draft, "rounds", `- ${line}`);
  draft.add({ type: "round.ended", round });
  if (progress === "idle") writeLedger(draft, { idle: ledger.idle + 1 });
  if (progress === "moved" && ledger.idle + ledger.revivals > 0)
    writeLedger(draft, { idle: 0, revivals: 0 });
  if (draft.state.roundsThisFire >= params.definition.limits.roundsPerFire) endFire(draft, at);
  return line;
}
