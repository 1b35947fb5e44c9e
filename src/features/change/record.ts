import type { RunRecord } from "../../kernel/engine.ts";
import { InputError } from "../../kernel/errors.ts";
import type { WithSteps } from "../../kernel/mount.ts";
import type { ChangeOutline } from "./machine/outline.ts";
import type { ChangeState } from "./machine/state.ts";

// How a stored run is read as a change.

export const CHANGE = "change";

export const isChange = ({ kind }: { readonly kind: string }): boolean => kind === CHANGE;

export function requireChange({ id, kind }: RunRecord): void {
  if (isChange({ kind })) return;
  throw new InputError("not_a_change", `Run ${id} is a ${kind}, and that command is for changes.`);
}

export function changeState(record: RunRecord): ChangeState {
  requireChange(record);
  return (record.run.state as WithSteps<ChangeState>).own;
}

/** Of a summary or a view. Another kind of run, or a damaged one, has no `change`. */
export const changeOutline = (summary: object): Partial<ChangeOutline> => summary;
