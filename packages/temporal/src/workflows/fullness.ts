import { workflowInfo } from "@temporalio/workflow";

/**
 * Temporal refuses a history's 2,001st update, and ends it at 51,200 events or 50 MB. A run's own
 * events go to each reader in one payload, of at most 2 MB.
 */
const FULL = { updates: 1900, events: 40_000, bytes: 40e6, storyChars: 1_200_000 };

/** How pressing it is to continue as new, which an effect in a worktree cannot live through. */
export class Fullness {
  #updates = 0;
  #storyChars = 0;

  countUpdate(): void {
    this.#updates++;
  }

  countEvents(events: readonly unknown[]): void {
    this.#storyChars += JSON.stringify(events).length;
  }

  /** `due` takes the first quiet moment, `pressing` starts nothing until one, and `full` makes one. */
  get level(): "fine" | "due" | "pressing" | "full" {
    const { historyLength, historySize, continueAsNewSuggested } = workflowInfo();
    const share = Math.max(
      this.#updates / FULL.updates,
      this.#storyChars / FULL.storyChars,
      historyLength / FULL.events,
      historySize / FULL.bytes,
    );
    if (share >= 1) return "full";
    if (share >= 0.5) return "pressing";
    return continueAsNewSuggested || share >= 0.25 ? "due" : "fine";
  }
}
