import { noted } from "../../kernel/common-events.ts";
import { invariant } from "../../kernel/errors.ts";
import { own } from "../../kernel/record.ts";
import { clip, count, some } from "../../kernel/text.ts";
import { describeFinding, type Proof } from "../../steps/proof.ts";
import {
  archive,
  beginStep,
  changeGap,
  endFire,
  endStep,
  raiseCard,
  registerGap,
  writeLedger,
} from "./acts.ts";
import { crossRedLine } from "./claims.ts";
import type { LedgerWrite } from "./contracts.ts";
import { BOUNDS } from "./definition.ts";
import type { Diff, Ledger, Round, Score } from "./edges.ts";
import type { LoopDraft } from "./events.ts";
import { directiveId, roundLine } from "./markdown.ts";
import { outside, within } from "./paths.ts";
import { markFolded } from "./queue.ts";
import {
  type Attempt,
  type Job,
  type LoopState,
  type OpenRound,
  type Probe,
  rowsInPlay,
} from "./state.ts";

// A round, from the executor's turn to its line in the log. Its word counts for nothing here.

const MAX_RED_LINES = 12;

type Verifying = OpenRound & { readonly attempt: Attempt };

function verifying({ open }: LoopState): Verifying {
  invariant(open?.attempt, "an attempt is being verified");
  return { ...open, attempt: open.attempt };
}

/** Why a proof does not show that its command passes. An excused failure is still a failure here. */
function shortfall({ failure, tests, verdict }: Proof): string | null {
  if (failure) return failure.how;
  if (tests?.alreadyFailing.length) return `has failing tests: ${some(tests.alreadyFailing, 3)}`;
  return verdict === "unchecked" ? "was not run" : null;
}

export function scoreOf(proof: Proof): Score {
  const how = shortfall(proof);
  return { closed: how === null, tree: proof.tree, evidence: clip(how ?? "passed", 160) };
}

export function redResult(what: string, output = ""): Ledger["red"] {
  const lines = output.trimEnd().split("\n").slice(-MAX_RED_LINES);
  return { what: clip(what, 500), lines: lines.map((line) => line.slice(0, 300)).join("\n") };
}

/** Weighs the real diff, and lines up the commands that must pass. */
export function beginAttempt(draft: LoopDraft, write: LedgerWrite, diff: Diff, at: number): void {
  const { open, serial, ledger, params } = draft.state;
  invariant(open, "a round is open");
  const { job } = open;
  const { paths } = diff;
  const step = `verify-${serial}`;
  beginStep(draft, step, "verify");
  const attempt: Attempt = { step, write, diff, probes: [], findings: [], rows: {} };
  const advance = (probes: readonly Probe[]): void =>
    draft.add({ type: "round.advanced", open: { ...open, attempt: { ...attempt, probes } } });
  advance([]);

  const { redLines, ownerOnly } = params.definition;
  const crossed = redLines.find((line) => within(paths, line.paths).length > 0);
  const strays = outside(paths, job.slice.paths);
  const frozen = ledger.gate ? paths.filter((path) => ledger.surface?.includes(path) ?? true) : [];
  const reserved = ownerOnly.filter(
    (it) => !ledger.permits.includes(it.name) && within(paths, it.paths).length > 0,
  );
  const unproved = reserved.find(({ evidence }) => evidence === null);
  const isConvergence = job.for === "converge";

  if (crossed) breach(draft, `${crossed.rule} (${some(within(paths, crossed.paths))} changed)`, at);
  else if (strays.length > 0) giveUp(draft, `${some(strays)} changed, outside the slice`, at);
  else if (frozen.length > 0) giveUp(draft, `${some(frozen)} changed while under audit`, at);
  else if (unproved) askOwner(draft, unproved.name, at);
  else if (isConvergence && diff.net > 0)
    red(draft, { what: `a convergence round added ${count(diff.net, "net line")}` }, at);
  else if (isConvergence && diff.removed === 0 && (paths.length > 0 || !write.nothingToRemove))
    red(draft, { what: "a convergence round must delete code, or change nothing and say why" }, at);
  else if (paths.length === 0 && job.for === "slice") {
    writeLedger(draft, { slice: write.next ?? null });
    finish(draft, "idle", write.summary, at);
  } else {
    const commands = (
      kind: Probe["for"],
      all: readonly (readonly [string, string | null])[],
    ): Probe[] =>
      all.flatMap(([name, command]) => (command === null ? [] : { for: kind, name, command }));
    const guards = [
      ...commands(
        "red-line",
        redLines.map((it) => [it.rule, it.verify]),
      ),
      ...commands(
        "row",
        rowsInPlay(draft.state).map((it) => [it.name, it.verify]),
      ),
    ];
    advance([
      ...commands(
        "evidence",
        reserved.map((it) => [it.name, it.evidence]),
      ),
      ...commands("verify", [["verify", job.slice.verify]]),
      ...(paths.length > 0 ? guards : []),
    ]);
  }
}

export function afterProbe(draft: LoopDraft, proof: Proof, at: number): void {
  const open = verifying(draft.state);
  const [probe, ...probes] = open.attempt.probes;
  invariant(probe, "a probe was under way");
  const how = shortfall(proof);
  const what = `\`${probe.command}\` ${how}`;
  const output = proof.failure?.lastLines;
  const regressed = probe.for === "row" && own(draft.state.ledger.rows, probe.name)?.closed;
  if (how && probe.for === "evidence") askOwner(draft, probe.name, at);
  else if (how && probe.for === "red-line") breach(draft, `${probe.name} (${what})`, at);
  else if (how && probe.for === "verify") red(draft, { what, output }, at);
  else if (how && regressed)
    red(draft, { what: `${probe.name} was closed, and now ${what}`, output }, at);
  else {
    const { findings, rows } = open.attempt;
    const attempt = {
      ...open.attempt,
      probes,
      findings: [...findings, ...(proof.findings ?? []).map(describeFinding)],
      rows: probe.for === "row" ? { ...rows, [probe.name]: scoreOf(proof) } : rows,
    };
    draft.add({ type: "round.advanced", open: { ...open, attempt } });
    if (probes.length === 0) close(draft, at);
  }
}

function close(draft: LoopDraft, at: number): void {
  const { job, attempt } = verifying(draft.state);
  const { write, diff, findings } = attempt;
  const { ledger } = draft.state;
  const moved = diff.paths.length > 0;
  const counted = moved
    ? { rounds: ledger.since.rounds + 1, net: ledger.since.net + diff.net }
    : ledger.since;
  const surface = ledger.surface && [...new Set([...ledger.surface, ...diff.paths])];
  const kept = job.for === "slice" ? null : ledger.slice;
  writeLedger(draft, {
    slice: write.next ?? kept,
    rows: { ...ledger.rows, ...attempt.rows },
    since: job.for === "converge" ? { rounds: 0, net: 0 } : counted,
    lastVerify: job.slice.verify,
    red: null,
    // Work beside a gate is no part of what is audited, and stays free for more such work.
    ...(!ledger.gate &&
      surface?.length !== ledger.surface?.length && {
        surface: surface && surface.length <= BOUNDS.surface ? surface : null,
      }),
  });
  if (job.gap) changeGap(draft, job.gap, null);
  if (job.directive !== null) markFolded(draft, job.directive);
  const spare =
    !moved && write.nothingToRemove ? `; nothing to remove: ${write.nothingToRemove}` : "";
  const held = findings.length > 0 ? `; held: ${some(findings, 5)}` : "";
  if (held)
    draft.add(
      noted("round_held", `Round ${ledger.round} passed its command, but is${held.slice(1)}`),
    );
  finish(draft, held ? "held" : "closed", `\`${job.slice.verify}\` passed${spare}${held}`, at);
}

/** The edits stay for another attempt at the same round, until the attempts are used up. */
function red(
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

function giveUp(draft: LoopDraft, what: string, at: number, output = ""): void {
  const { job } = verifying(draft.state);
  writeLedger(draft, {
    red: redResult(`Round ${draft.state.ledger.round} was undone: ${what}`, output),
  });
  shelve(draft, job, { tried: true, blockedOn: null });
  finish(draft, "failed", what, at);
}

function breach(draft: LoopDraft, what: string, at: number): void {
  giveUp(draft, `it crossed a red line: ${what}`, at);
  crossRedLine(draft, `${what}. The round was undone`);
}

function askOwner(draft: LoopDraft, name: string, at: number): void {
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

function finish(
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
