import { noted } from "../../../kernel/common-events.ts";
import { invariant } from "../../../kernel/errors.ts";
import { outside, within } from "../../../kernel/glob.ts";
import { own } from "../../../kernel/record.ts";
import { clip, count, some } from "../../../kernel/text.ts";
import { describeFinding, type Proof } from "../../../steps/proof.ts";
import { beginStep, changeGap, writeLedger } from "./acts.ts";
import type { LedgerWrite } from "./contracts.ts";
import { BOUNDS } from "./definition.ts";
import type { Diff, Score } from "./edges.ts";
import type { LoopDraft } from "./events.ts";
import { markFolded } from "./queue.ts";
import { dropRedone } from "./redone.ts";
import { askOwner, breach, finish, giveUp, red, verifying } from "./round-end.ts";
import { type Attempt, type Probe, rowsInPlay } from "./state.ts";

// A round, from the executor's turn to its line in the log. Its word counts for nothing here.

/** Why a proof does not show that its command passes. A test can fail in a command that exits 0. */
function shortfall({ failure, tests, verdict }: Proof): string | null {
  if (failure) return failure.how;
  if (tests?.alreadyFailing.length) return `has failing tests: ${some(tests.alreadyFailing, 3)}`;
  return verdict === "unchecked" ? "was not run" : null;
}

/** A goal is not met, and nothing is shown, by a run of no tests. */
function unmet(proof: Proof): string | null {
  const isEmpty = proof.findings?.some(({ code }) => code === "no_tests");
  return shortfall(proof) ?? (isEmpty ? "ran no test" : null);
}

export function scoreOf(proof: Proof): Score {
  const how = unmet(proof);
  return { closed: how === null, tree: proof.tree, evidence: clip(how ?? "passed", 160) };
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
  const how = probe.for === "row" || probe.for === "evidence" ? unmet(proof) : shortfall(proof);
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
    const found = probe.for === "verify" ? (proof.findings ?? []) : [];
    const attempt = {
      ...open.attempt,
      probes,
      findings: [...findings, ...found.map(describeFinding)],
      rows: probe.for === "row" ? { ...rows, [probe.name]: scoreOf(proof) } : rows,
    };
    draft.add({ type: "round.advanced", open: { ...open, attempt } });
    if (probes.length === 0) close(draft, at);
  }
}

function close(draft: LoopDraft, at: number): void {
  const { job, attempt } = verifying(draft.state);
  const { write, diff, findings } = attempt;
  if (job.gap) changeGap(draft, job.gap, null);
  if (job.for !== "converge") dropRedone(draft, job.slice, write);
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
