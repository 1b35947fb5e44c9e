import type { App } from "../../app/app.ts";
import type { ChangeState } from "./machine/state.ts";
import { changeState } from "./record.ts";

/** Whether every change that it builds on has been merged or rejected, but for those that it is to go `without`. */
export async function haveAncestorsLanded(
  { engine }: App,
  { base }: ChangeState,
  without: readonly string[] = [],
): Promise<boolean> {
  const ancestors = await Promise.all(
    (base?.carries?.changes ?? [])
      .filter(({ run }) => !without.includes(run))
      .map(({ run }) => engine.view(run)),
  );
  return ancestors
    .map((record) => changeState(record).delivery)
    .every(({ merged, rejected }) => merged !== null || rejected);
}
