import { forkOf } from "../../../steps/forge.ts";
import type { Start, StartingPoint } from "../../../steps/starting-point.ts";
import type { ChangeState } from "./state.ts";

/** A queue's starting point, as this change can use it. */
export function startOf({ params, delivery, base }: ChangeState, footing: StartingPoint): Start {
  const { ref, remote, includeDirty } = params.base;
  return {
    ref: ref ?? (includeDirty ? (base?.carries?.target ?? base?.branch ?? null) : null),
    ...(remote && { remote }),
    // No pull request can go into a fork's branch, so there it carries what it builds on.
    footing: { ...footing, ...(forkOf(delivery.forge) && { stack: null }) },
  };
}
