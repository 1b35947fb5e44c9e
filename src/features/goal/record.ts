import type { RunRecord } from "../../kernel/engine.ts";
import { InputError } from "../../kernel/errors.ts";
import type { WithSteps } from "../../kernel/mount.ts";
import type { GoalState } from "./machine/state.ts";

export const GOAL = "goal";

export function goalState({ id, kind, run }: RunRecord): GoalState {
  if (kind !== GOAL) throw new InputError("wrong_kind", `Run ${id} is a ${kind}, and no goal.`);
  return (run.state as WithSteps<GoalState>).own;
}
