import type { RunListing, RunRecord } from "../kernel/engine.ts";
import type { Command, Machine } from "../kernel/machine.ts";
import type { App } from "./app.ts";
import { type KindControl, type KindView, kindOf, type RunKind } from "./kind.ts";

// How to reach a run's kind.

type Named = Pick<RunListing, "id" | "kind">;

/** For lists, where one run of an unknown kind must not hide the others. */
export function knownKind(
  { kinds }: Pick<App, "kinds">,
  { kind }: Pick<RunListing, "kind">,
): RunKind<App> | undefined {
  return kinds.find(({ name }) => name === kind);
}

export async function viewOf(app: Pick<App, "kinds">, run: Named): Promise<KindView<App>> {
  return (await kindOf(app, run).view?.()) ?? {};
}

export async function controlOf(
  app: Pick<App, "kinds">,
  run: Named | RunRecord,
): Promise<KindControl<App>> {
  return (await kindOf(app, run).control?.("run" in run ? run : undefined)) ?? {};
}

export function machinesOf({ kinds }: Pick<App, "kinds">): Promise<Machine[]> {
  return Promise.all(kinds.map((kind) => kind.machine()));
}

/** Call it whenever this process has driven a run. */
export async function writeCopies(app: App, id: string): Promise<void> {
  const record = await app.engine.view(id);
  await (await viewOf(app, record)).writeCopies?.(app, record);
}

/** The open run that has stopped for this one, and what it must be told. */
export async function waitingFor(
  app: App,
  run: string,
): Promise<{ id: string; command: Command } | null> {
  for (const listing of await app.engine.list({ open: true })) {
    const command = knownKind(app, listing)?.afterOther?.(listing, run);
    if (command) return { id: listing.id, command };
  }
  return null;
}
