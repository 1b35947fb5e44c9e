import { noted } from "../../../kernel/common-events.ts";
import { archive, writeLedger } from "./acts.ts";
import { BOUNDS, numbered } from "./definition.ts";
import type { Directive, Order } from "./edges.ts";
import type { LoopDraft } from "./events.ts";
import { directiveId, directiveText, unfolded } from "./markdown.ts";
import type { LoopState } from "./state.ts";

// The directives edge: a bounded queue with a watermark, and STANDING policy that is never consumed.

export type Correction = Directive & { readonly kind: "redo" | "plan" };

export const isCorrection = <O extends Order>(order: O): order is O & { kind: "redo" | "plan" } =>
  order.kind === "redo" || order.kind === "plan";

/** The directives that call for a round, oldest first. */
export function corrections(state: LoopState): Correction[] {
  return unfolded(state).filter(isCorrection);
}

export function issue(draft: LoopDraft, orders: readonly Order[]): Directive[] {
  if (orders.length === 0) return [];
  for (const order of orders.filter(isCorrection)) {
    const old = unfolded(draft.state).find((it) => directiveId(it) === order.supersedes);
    if (old) markFolded(draft, old.number);
  }
  const { deferred, last } = draft.state.directives;
  const issued = orders.map((order, at) => ({ ...order, number: last + at + 1 }));
  const changes = { deferred: [...deferred, ...issued], last: last + issued.length };
  draft.add({ type: "directives.written", changes });
  admit(draft);
  for (const it of draft.state.directives.deferred.filter(({ number }) => number > last)) {
    const message = `${directiveId(it)} waits for room: ${BOUNDS.directives} directives are live.`;
    draft.add(noted("directive_deferred", message));
  }
  return issued;
}

/** Appends what is deferred, as far as there is room once the acknowledged are archived. */
export function admit(draft: LoopDraft): void {
  if (draft.state.directives.deferred.length === 0) return;
  rotate(draft);
  const { live, deferred } = draft.state.directives;
  const room = BOUNDS.directives - live.length;
  if (room === 0) return;
  const changes = { live: [...live, ...deferred.slice(0, room)], deferred: deferred.slice(room) };
  draft.add({ type: "directives.written", changes });
}

export function rotate(draft: LoopDraft): void {
  const { directives, ledger } = draft.state;
  const spent = directives.live.filter(({ number }) => number <= ledger.watermark);
  if (spent.length === 0) return;
  for (const directive of spent) archive(draft, "directives", `${directiveText(directive)}\n`);
  draft.add({ type: "directives.written", changes: { live: directives.live.slice(spent.length) } });
}

/** The watermark moves only across an unbroken run of folded directives. */
export function markFolded(draft: LoopDraft, number: number): void {
  let { watermark, foldedAhead } = draft.state.ledger;
  if (number <= watermark) return;
  const ahead = new Set([...foldedAhead, number]);
  while (ahead.delete(watermark + 1)) watermark++;
  foldedAhead = [...ahead];
  writeLedger(draft, { watermark, foldedAhead });
}

export function amendStanding(
  draft: LoopDraft,
  add: readonly string[],
  retire: readonly string[],
  isOwners = false,
): void {
  if (add.length + retire.length === 0) return;
  const { standing, lastStanding } = draft.state.directives;
  const kept = standing.filter(({ id }) => !retire.includes(id));
  for (const it of standing.filter(({ id }) => retire.includes(id))) {
    archive(draft, "directives", `### ${it.id} retired\n${it.text}\n`);
    if (it.isOwners)
      draft.add(noted("standing_retired", `The supervisor retired your ${it.id}: ${it.text}`));
  }
  const room = BOUNDS.standing - kept.length;
  const added = add
    .slice(0, room)
    .map((text, at) => ({ id: numbered("S", lastStanding + at + 1), text, isOwners }));
  for (const text of add.slice(room))
    draft.add(noted("standing_full", `STANDING is full, so this was not added: ${text}`));
  const changes = { standing: [...kept, ...added], lastStanding: lastStanding + added.length };
  draft.add({ type: "directives.written", changes });
}
