import type { AgentState } from "../../steps/pane-prompt.ts";
import type { Hooked } from "./panes.ts";
import type { Reading } from "./screen.ts";

/** A screen can lag its hook by this long. Past it, the hook may have missed an interrupt. */
const FRESH_MS = 10_000;

/** A hook's word holds while it is fresh, or while the screen has none. */
export function agentState(
  hook: Hooked | null,
  { state }: Reading,
  now: number,
): AgentState | null {
  // No hook fires when a question is answered, and an idle one is no reason to type into a dialog.
  const holds = hook?.state === "active" && now - hook.at < FRESH_MS;
  if (holds || state === null) return hook?.state ?? null;
  return hook?.state === "waiting" && state === "idle" && now - hook.at < FRESH_MS
    ? "waiting"
    : state;
}
