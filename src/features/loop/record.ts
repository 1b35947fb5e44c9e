import type { RunRecord } from "../../kernel/engine.ts";
import { InputError } from "../../kernel/errors.ts";
import type { WithSteps } from "../../kernel/mount.ts";
import type { Summary } from "../../kernel/run.ts";
import type { LoopOutline } from "./machine/outline.ts";
import type { LoopState } from "./machine/state.ts";

// How a stored run is read as a loop.

export const LOOP = "loop";

export function loopState({ id, kind, run }: RunRecord): LoopState {
  if (kind === LOOP) return (run.state as WithSteps<LoopState>).own;
  throw new InputError("not_a_loop", `Run ${id} is a ${kind}, and that command is for loops.`);
}

export const loopOutline = (summary: Summary): Partial<LoopOutline> =>
  summary as Partial<LoopOutline>;
