import { noted } from "../../../kernel/common-events.ts";
import { abandonRound, changeGap, endFire, writeLedger } from "./acts.ts";
import { confirmStall, passGate } from "./claims.ts";
import { BOUNDS, EXECUTOR, numbered } from "./definition.ts";
import type { Directive } from "./edges.ts";
import type { LoopDraft } from "./events.ts";
import { directiveId, unfolded } from "./markdown.ts";
import { admit, markFolded } from "./queue.ts";
import { claimOf } from "./state.ts";

/** Folds the directives that need no model. Each one's effect and its watermark are one commit. */
export function foldDirectives(draft: LoopDraft, at: number): void {
  for (;;) {
    admit(draft);
    const { lanes, open, ledger } = draft.state;
    const isReady = ({ kind }: Directive): boolean =>
      kind === "accept" ||
      (kind === "stop" && !lanes[EXECUTOR] && !open?.attempt) ||
      (kind === "brief" && ledger.pointers.length < BOUNDS.briefs);
    const directive = unfolded(draft.state).find(isReady);
    if (!directive) return;
    markFolded(draft, directive.number);
    if (directive.kind === "accept") foldAccept(draft, directive);
    if (directive.kind === "brief") foldBrief(draft, directive);
    if (directive.kind === "stop") {
      abandonRound(draft);
      const stopped = `${directive.action} Until: ${directive.until} (${directiveId(directive)})`;
      writeLedger(draft, { slice: null, stopped });
      endFire(draft, at);
    }
  }
}

function foldAccept(draft: LoopDraft, accept: Directive & { kind: "accept" }): void {
  const id = directiveId(accept);
  if (accept.boundary !== claimOf(draft.state)) {
    const message = `${id} accepts ${accept.boundary}, which has been withdrawn since, so it passes nothing.`;
    draft.add(noted("accept_outdated", message));
  } else if (draft.state.ledger.status === "stalled") confirmStall(draft, accept.reason);
  else passGate(draft, id);
}

function foldBrief(draft: LoopDraft, { number, ...order }: Directive & { kind: "brief" }): void {
  const { briefs, ledger } = draft.state;
  if (ledger.status === "closed") return;
  const id = numbered("B", number);
  const fields = { question: order.question, constraints: order.constraints, cap: order.capMs };
  const missing = Object.entries(fields).flatMap(([name, value]) => (value === null ? name : []));
  const answer = `The brief has no ${missing.join(" and no ")}, so no scout was sent.`;
  const findings = missing.length > 0 ? ({ status: "blocked", answer, text: null } as const) : null;
  if (findings) draft.add(noted("brief_blocked", `${id}: ${answer}`));
  draft.add({ type: "briefs.written", briefs: [...briefs, { id, order, findings }] });
  writeLedger(draft, {
    pointers: [...ledger.pointers, { brief: id, question: order.question ?? "(none)" }],
  });
  if (order.gap) changeGap(draft, order.gap, { blockedOn: id });
}
