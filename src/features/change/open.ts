import { requireRepository } from "../../adapters/git/repository.ts";
import type { App } from "../../app/app.ts";
import { loadConfig } from "../../app/config/load.ts";
import { InputError } from "../../kernel/errors.ts";
import { remedy } from "../../kernel/remedy.ts";
import { changesIn, isLive, type Known } from "./find.ts";
import { referenceIn, SHORT_ID } from "./request.ts";

/** The open change that an id already has. Free text never has one. */
export async function openChangeFor(app: App, request: string): Promise<Known | null> {
  if (/\s/.test(request.trim()) || request.trim() === "") return null;
  const location = await requireRepository(app.cwd, app.env);
  const config = await loadConfig(app.env, location.root);
  const reference = await referenceIn(app, { location, config }, request);
  // A folder has such an id too, whether or not it came from the backlog.
  const id = reference?.id ?? SHORT_ID.exec(request.trim().toLowerCase())?.[0];
  if (id === undefined) return null;
  const isFor = ({ run, folder }: Known): boolean =>
    (!run || isLive(run)) &&
    [
      run?.change?.source?.id,
      (folder?.name ?? run?.change?.folder)?.split("-")[1],
      folder?.status.issues,
    ]
      .flat()
      .includes(id);
  return (await changesIn(app, location)).find(isFor) ?? null;
}

export async function refuseOpenChange(app: App, request: string): Promise<void> {
  const open = await openChangeFor(app, request);
  if (!open) return;
  const message = `${request} already has the change ${open.name}.`;
  throw new InputError("already_a_change", message, {
    remedies: [remedy("Carry it on", "continue_change", { id: open.name })],
  });
}
