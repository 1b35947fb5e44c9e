import { own } from "../../../kernel/record.ts";
import { archive } from "./acts.ts";
import { BOUNDS, type EdgeType, OWNER } from "./definition.ts";
import type { Channel } from "./edges.ts";
import type { LoopDraft } from "./events.ts";
import { type LoopState, nodeOf, standingOf } from "./state.ts";

// The owner's edge and the user's own edges.

export function channelTypes({ params }: LoopState): Record<string, EdgeType> {
  return { [OWNER]: "signal", ...params.definition.edges };
}

export function channelOf({ channels }: LoopState, edge: string): Channel {
  return own(channels, edge) ?? { entries: [], last: 0, read: {} };
}

export function unread(state: LoopState, edge: string, node: string): Channel["entries"] {
  const { entries, read } = channelOf(state, edge);
  return entries.filter(({ number }) => number > (own(read, node) ?? 0));
}

export function roomOn(state: LoopState, edge: string): number {
  return Math.max(0, BOUNDS.signals - channelOf(state, edge).entries.length);
}

export function hasStopped(state: LoopState, node: string): boolean {
  const { stop } = nodeOf(state, node);
  return typeof stop === "object" && standingOf(state, node).activations >= stop.activations;
}

export function writeChannel(draft: LoopDraft, edge: string, texts: readonly string[]): void {
  if (texts.length === 0) return;
  const channel = channelOf(draft.state, edge);
  const isState = channelTypes(draft.state)[edge] === "state";
  if (isState && channel.entries[0]?.text === texts[0]) return;
  const added = texts.map((text, at) => ({ number: channel.last + at + 1, text }));
  const entries = [...(isState ? [] : channel.entries), ...added];
  rotate(draft, edge, { ...channel, entries, last: channel.last + added.length });
}

/** Moves a node's watermarks up to what its activation was shown. */
export function acknowledge(
  draft: LoopDraft,
  node: string,
  upTo: Readonly<Record<string, number>>,
): void {
  for (const [edge, number] of Object.entries(upTo)) {
    const channel = channelOf(draft.state, edge);
    if (channel.entries.length === 0) continue;
    rotate(draft, edge, { ...channel, read: { ...channel.read, [node]: number } });
  }
}

/** A signal that every reader has had goes to the archive. */
function rotate(draft: LoopDraft, edge: string, channel: Channel): void {
  const { state } = draft;
  // A node that runs only on a brief may never run, so nothing is kept for it.
  const marks = Object.entries(state.params.definition.nodes)
    .filter(([, { reads, activation }]) => reads.includes(edge) && activation !== "brief")
    .filter(([name]) => !hasStopped(state, name))
    .map(([name]) => own(channel.read, name) ?? 0);
  const spent = channelTypes(state)[edge] === "signal" ? Math.min(channel.last, ...marks) : 0;
  for (const { number, text } of channel.entries)
    if (number <= spent) archive(draft, `edge-${edge}`, `${number}. ${text}`);
  const entries = channel.entries.filter(({ number }) => number > spent);
  draft.add({ type: "edge.written", edge, channel: { ...channel, entries } });
}
