import type { App } from "../../app/app.ts";
import type { ChangeState } from "./machine/state.ts";
import { changeState } from "./record.ts";

/** Whether every change that it builds on has been merged or rejected. */
export async function haveAncestorsLanded(
  { engine }: App,
  { base }: ChangeState,
): Promise<boolean> {
  const ancestors = await Promise.all(
    (base?.carries?.changes ?? []).map(({ run }) => engine.view(run)),
  );
  return ancestors
    .map((record) => changeState(record).delivery)
    .every(({ merged, rejected }) => merged !== null || rejected);
}
