import { noted } from "../../../kernel/common-events.ts";
import { type Command, type Refusal, refuse } from "../../../kernel/machine.ts";
import { without } from "../../../kernel/record.ts";
import { clip } from "../../../kernel/text.ts";
import type { Answer, Question } from "../../../kernel/waits.ts";
import { answered, steered } from "../../../steps/decisions.ts";
import { abandonRound, changeGap, endWork, recordDecision, writeLedger } from "./acts.ts";
import { roomOn, writeChannel } from "./channels.ts";
import { passGate, reopen } from "./claims.ts";
import { BOUNDS, EXECUTOR, OWNER } from "./definition.ts";
import type { Card } from "./edges.ts";
import type { LoopDraft } from "./events.ts";
import { amendStanding } from "./queue.ts";
import { redResult } from "./round-end.ts";

// The owner's edge: steering, and the answers to cards.

export const MAX_OWNER_CHARS = 4000;

export interface Steer extends Command {
  readonly type: "steer";
  readonly text: string;
  /** It becomes STANDING policy, and so outlasts the turn that reads it. */
  readonly standing: boolean;
}

export interface Resume extends Command {
  readonly type: "resume";
  /** By row, a command in place of the one that it has. */
  readonly rows?: Readonly<Record<string, string>>;
}

const letter = (index: number): string => "abc".charAt(index);

export function cardQuestion({ id, question, why, options, grants }: Card): Question {
  return {
    step: id,
    reason: {
      code: grants === "findings" ? "held" : "owner_decision",
      message: `${id}: ${question}`,
    },
    details: why.split("\n"),
    options: options.map((label, index) => ({
      id: letter(index),
      label: index === 0 && grants === null ? `${label} (recommended)` : label,
    })),
    text: grants === null ? "your own answer" : "a refusal, with your reasons",
  };
}

function alreadyAudited(run: string): Refusal {
  return refuse(
    "run_ended",
    `Loop ${run} has passed its final audit. Revise it once it has shipped.`,
  );
}

export function steer(draft: LoopDraft, { text, standing }: Steer): Refusal | null {
  const { ledger, directives, run, ending } = draft.state;
  if (ending || (ledger.status === "closed" && ledger.cards.length === 0))
    return alreadyAudited(run);
  if (roomOn(draft.state, OWNER) === 0)
    return refuse(
      "edge_full",
      `Loop ${run} has not read your last ${BOUNDS.signals} messages yet. Let it run, then say this again.`,
    );
  if (standing && directives.standing.length >= BOUNDS.standing)
    return refuse(
      "edge_full",
      `STANDING already has ${BOUNDS.standing} entries. Steer for the next round only, and ask the supervisor to retire one.`,
    );
  const line = clip(text, MAX_OWNER_CHARS);
  if (standing) amendStanding(draft, [`(from the owner) ${line}`], [], true);
  draft.add({ type: "decision.recorded", decision: steered(line) });
  forgive(draft);
  tell(draft, line);
  if (draft.state.halt?.reason.code === "stalled") release(draft);
  return null;
}

/** Whatever the old commands said, or are about to say, no longer counts. */
export function correctRows(draft: LoopDraft, rows: NonNullable<Resume["rows"]>): Refusal | null {
  const { ledger, lanes, open, run } = draft.state;
  if (ledger.status === "closed") return alreadyAudited(run);
  if (open?.attempt) abandonRound(draft);
  if (["measure", "gate"].includes(lanes[EXECUTOR]?.work.do ?? ""))
    endWork(draft, EXECUTOR, "stopped");
  reopen(draft);
  draft.add({ type: "rows.corrected", rows });
  for (const [name, command] of Object.entries(rows))
    draft.add(noted("verify_replaced", `You replaced the command of ${name} with \`${command}\`.`));
  writeLedger(draft, {
    rows: Object.keys(rows).reduce(without, ledger.rows),
    ...{ red: null, refusedTree: null, idle: 0 },
  });
  return null;
}

/** The owner may have fixed what refused a tree, such as a service or a hook, from outside it. */
function forgive(draft: LoopDraft): void {
  if (draft.state.ledger.refusedTree !== null) writeLedger(draft, { refusedTree: null });
}

/** New words from the owner withdraw any claim, and end the executor's pause. */
function tell(draft: LoopDraft, text: string): void {
  writeChannel(draft, OWNER, [text]);
  reopen(draft);
  writeLedger(draft, { idle: 0, revivals: 0 });
  draft.add({ type: "node.moved", node: EXECUTOR, changes: { dueAt: 0 } });
}

export function release(draft: LoopDraft): void {
  const { ledger, roundCap, params } = draft.state;
  const more = ledger.round > roundCap ? params.definition.limits.rounds : 0;
  draft.add({ type: "loop.released", roundCap: roundCap + more });
  if (ledger.status !== "stalled") return;
  reopen(draft);
  forgive(draft);
  writeLedger(draft, { revivals: 0 });
}

export function afterAnswer(draft: LoopDraft, card: Card, { option, text }: Answer): void {
  const { id, grants, question, options } = card;
  const chosen = options.find((_, index) => letter(index) === option);
  const words = clip([chosen, text].filter(Boolean).join(": "), MAX_OWNER_CHARS);
  const agrees = option === letter(0);
  const { cards, permits, gaps } = draft.state.ledger;
  writeLedger(draft, { cards: cards.filter((it) => it.id !== id) });
  draft.add({ type: "decision.recorded", decision: answered(question, words) });
  recordDecision(draft, id, `${question} The owner: ${words}`);
  if (agrees && grants === "gate") passGate(draft, "the owner");
  else if (agrees && grants === "findings") draft.add({ type: "findings.allowed" });
  else if (agrees && grants && typeof grants === "object")
    writeLedger(draft, { permits: [...permits, grants.ownerOnly] });
  else {
    if (typeof grants === "string")
      reopen(draft, redResult(`The owner sent it back: ${words}`, card.why));
    for (const gap of gaps) if (gap.blockedOn === id) changeGap(draft, gap.id, null);
    tell(draft, `${id} (${question}) is answered: ${words}`);
  }
}
