import { noted } from "../../../kernel/common-events.ts";
import type { Effect } from "../../../kernel/effect.ts";
import { invariant } from "../../../kernel/errors.ts";
import type { EffectInput } from "../../../kernel/machine.ts";
import { findingKey, type Proof } from "../../../steps/proof.ts";
import { discardGuess, proveAhead } from "./contracts.ts";
import { inOrder, unmerged } from "./dependencies.ts";
import type { QueueDraft } from "./events.ts";
import { change } from "./jobs.ts";
import { mayMerge, orderFor, termsFor, termsIfReady } from "./landing.ts";
import { type Entry, entryOf, type Guess, inState, type QueueState } from "./state.ts";

// While changes wait to merge, each is proved on a guess: that all ahead of it will land as they are.
// A guess only saves time. Each merge asks for its own proof as ever, and finds one ready or not.

const STEP = "ahead";

/** For a queue that runs one change at a time. As many of its intakes check their bases at once. */
const USUALLY_AT_ONCE = 4;

/** Proofs go on while the first of a line merge, but not so far that one failure wastes many. */
const ROUNDS_AHEAD = 2;

export const isGuessing = ({ guess }: Entry): boolean =>
  guess?.status === "proving" || guess?.status === "discarding";

const mayLandAsGuessed = ({ guess }: Entry): boolean =>
  guess?.status === "proving" || guess?.status === "proved";

/** For each repository, the entries that will merge if all goes well, in order. */
function linesOf(state: QueueState): Entry[][] {
  const lines = new Map(inState(state, "merging").map((it) => [it.repo, [it]]));
  const isLanding = state.landing || state.plan?.mode === "merge-auto";
  for (const entry of isLanding && mayMerge(state) && !state.stopping ? inOrder(state) : []) {
    const line = lines.get(entry.repo) ?? [];
    if (termsIfReady(state, entry) && !unmerged(state, entry, line))
      lines.set(entry.repo, [...line, entry]);
  }
  return [...lines.values()];
}

/** No merge begins in these, since the next would prove what is being proved already. */
export function reposAwaitingGuess(state: QueueState): string[] {
  if (!state.entries.some(isGuessing)) return [];
  return [
    ...linesOf(state).flatMap(([first]) => (first && isGuessing(first) ? first : [])),
    ...state.entries.filter(({ guess }) => guess?.status === "discarding"),
  ].map(({ repo }) => repo);
}

export function discardWrongGuesses(draft: QueueDraft): void {
  if (!draft.state.entries.some(({ guess }) => guess)) return;
  const upset = inState(draft.state, "merged").flatMap((it) =>
    it.guess && it.guess.status !== "discarding" && !closeGuess(draft, it, it.guess) ? it.repo : [],
  );
  const { state } = draft;
  const sound = linesOf(state).flatMap((line) => {
    const firstWrong = line.findIndex(
      (it, at) => upset.includes(it.repo) || !standsBehind(state, it, line[at - 1]),
    );
    return firstWrong < 0 ? line : line.slice(0, firstWrong);
  });
  for (const entry of state.entries) {
    const { id, guess } = entry;
    if (!guess || guess.status === "discarding" || sound.includes(entry)) continue;
    if (guess.status === "proving") endStep(draft, id, guess, "cancelled", "it is not needed now");
    change(draft, id, { guess: { ...guess, key: `${guess.key}-discard`, status: "discarding" } });
  }
}

/** Whether it has a guess, and that was made for the place in its line that it has now. */
function standsBehind(state: QueueState, { guess }: Entry, previous: Entry | undefined): boolean {
  if (!guess) return false;
  const last = guess.ahead.at(-1);
  if (previous) return last === previous.id && mayLandAsGuessed(previous);
  return last === undefined || entryOf(state, last)?.state === "merged";
}

/** For an entry that has merged. Gives whether what landed is what was guessed. */
function closeGuess(draft: QueueDraft, { id, standing }: Entry, guess: Guess): boolean {
  const work = standing?.work;
  if (guess.status === "failed") {
    const message = `${id} passed in its turn, and had not when it was proved ahead beside others. So the rest of its repository's changes are proved in turn. If its check cannot run twice at once, set \`proof.lock\`.`;
    draft.add(noted("proved_in_turn", message));
  }
  if (guess.status === "failed" || guess.status === "impossible")
    change(draft, id, { endsGuessing: true });
  const isRight =
    guess.status === "proved" && (work?.isProvedAhead || work?.commit === guess.commit);
  if (isRight) change(draft, id, { guess: null });
  return Boolean(isRight);
}

export function beginGuesses(draft: QueueDraft): void {
  const { state } = draft;
  const atOnce = state.plan?.parallel ?? USUALLY_AT_ONCE;
  if (atOnce < 2) return;
  const ended = state.entries.flatMap((it) => (it.endsGuessing ? it.repo : []));
  const due = linesOf(state).flatMap((line) => {
    const near = line.slice(0, atOnce * ROUNDS_AHEAD);
    // Nothing is guessed behind an entry that will be proved in its turn, so that its check runs alone.
    const end = near.findIndex((it) => (it.guess ? !mayLandAsGuessed(it) : it.state === "merging"));
    const open = end < 0 ? near : near.slice(0, end);
    if (open.length < 2 || open.some(({ repo }) => ended.includes(repo))) return [];
    const ids = open.map(({ id }) => id);
    return open.flatMap((entry, at) => (entry.guess ? [] : { entry, ahead: ids.slice(0, at) }));
  });
  const room = atOnce - state.entries.filter(({ guess }) => guess?.status === "proving").length;
  // The repositories share the room, and within each the nearest come first.
  due.sort((a, b) => a.ahead.length - b.ahead.length);
  for (const { entry, ahead } of due.slice(0, Math.max(0, room))) {
    const { id, title, standing } = entry;
    const visit = (draft.state.visits[STEP] ?? 0) + 1;
    const key = `${STEP}-${visit}-${id}`;
    const commit = standing?.work?.commit ?? "";
    change(draft, id, { guess: { key, ahead, commit, status: "proving" } });
    draft.add({ type: "step.began", key, name: STEP, visit, detail: { change: id, title } });
  }
}

export function absorbGuess(draft: QueueDraft, { id, guess }: Entry, input: EffectInput): void {
  invariant(guess, "only a guess that was begun has a result");
  if (guess.status === "discarding") return change(draft, id, { guess: null });
  const { outcome, summary } = proveAhead.result(input);
  change(draft, id, { guess: { ...guess, status: outcome } });
  endStep(draft, id, guess, outcome === "proved" ? "succeeded" : "skipped", summary);
}

function endStep(
  draft: QueueDraft,
  id: string,
  { key }: Guess,
  outcome: string,
  why: string,
): void {
  draft.add({ type: "step.ended", key, name: STEP, outcome, summary: `${id}: ${why}` });
}

export function owedGuesses(state: QueueState): Effect[] {
  return state.entries.flatMap((entry) => {
    const { id: change, guess } = entry;
    if (guess?.status === "discarding") return discardGuess.owe(guess.key, { change });
    const terms = guess?.status === "proving" && termsFor(state, entry);
    if (!terms) return [];
    const { method: _method, ...order } = orderFor(state, entry, terms);
    return proveAhead.owe(guess.key, { change, ahead: guess.ahead, ...order });
  });
}

/**
 * Whether a proof that was made beside others may stand. Anything that the change's `own` proof did
 * not show may come of that company, and only a proof that is made alone can hold it against the change.
 */
export function showsNothingNew(proof: Proof, own: Proof | null): boolean {
  if (proof.failure || !own) return false;
  const isAmong = (now: readonly string[] = [], before: readonly string[] = []): boolean =>
    now.every((it) => before.includes(it));
  const isUntested = ({ strength }: Proof): boolean => strength?.grade === "untested";
  return (
    isAmong(proof.findings?.map(findingKey), own.findings?.map(findingKey)) &&
    isAmong(proof.tests?.alreadyFailing, own.tests?.alreadyFailing) &&
    (proof.tests?.failed ?? 0) <= (own.tests?.failed ?? 0) &&
    // A linter that fails on the base too is left out.
    isAmong(own.ran, proof.ran) &&
    (isUntested(own) || !isUntested(proof))
  );
}
