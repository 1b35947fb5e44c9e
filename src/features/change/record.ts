import type { RunRecord } from "../../kernel/engine.ts";
import { InputError } from "../../kernel/errors.ts";
import type { WithSteps } from "../../kernel/mount.ts";
import { NOT_SHIPPED, nothingToShip, type ShipFacts } from "../../steps/ship.ts";
import type { ChangeOutline } from "./machine/outline.ts";
import type { ChangeState } from "./machine/state.ts";

// How a stored run is read as a change.

export const CHANGE = "change";

export const isChange = ({ kind }: { readonly kind: string }): boolean => kind === CHANGE;

export function requireChange({ id, kind }: Pick<RunRecord, "id" | "kind">): void {
  if (isChange({ kind })) return;
  throw new InputError("not_a_change", `Run ${id} is a ${kind}, and that command is for changes.`);
}

export function changeState(record: RunRecord): ChangeState {
  requireChange(record);
  return (record.run.state as WithSteps<ChangeState>).own;
}

/** Of a summary or a view. Another kind of run, or a damaged one, has no `change`. */
export const changeOutline = (summary: object): Partial<ChangeOutline> => summary;

/** The ship step of a loop or a workflow, which is null until it begins. Other kinds have none. */
export function mountedShip({ run }: RunRecord): ChangeState | null | undefined {
  return (run.state as Partial<WithSteps<{ readonly ship?: ChangeState | null }>>).own?.ship;
}

/** The state that ships a run's work: a change's own, or that of a mounted ship step. */
export function shipState(record: RunRecord): ChangeState {
  const ship = mountedShip(record);
  if (ship !== null) return ship ?? changeState(record);
  throw InputError.from(nothingToShip(record.kind, record.id));
}

/** Of a view or a summary, as far as it has them. It copies nothing, so every run in a list can be asked. */
export function shipIn(run: object, kind: string): Partial<ShipFacts> {
  return Reflect.get(run, kind) ?? {};
}

/** Of a view, or of a summary with its run's kind. */
export function shipOf(run: { readonly kind: string }): ShipFacts {
  return { ...NOT_SHIPPED, ...shipIn(run, run.kind) };
}
