import { requireRepository } from "../../effects/git/repository.ts";
import type { App } from "../app.ts";
import { loadChangeConfig } from "./fab/project.ts";
import { changesIn, isLive, type Known } from "./find.ts";
import { referenceIn } from "./request.ts";

/** The open change that a backlog item or an issue already has. Free text never has one. */
export async function openChangeFor(app: App, request: string): Promise<Known | null> {
  if (/\s/.test(request.trim()) || request.trim() === "") return null;
  const location = await requireRepository(app.cwd, app.env);
  const config = await loadChangeConfig(app.env, location.root);
  const id = (await referenceIn(app, { location, config }, request))?.id;
  if (id === undefined) return null;
  const isFor = ({ run, folder }: Known): boolean =>
    (!run || isLive(run)) &&
    [run?.change?.source?.id, folder?.name.split("-")[1], folder?.status.issues]
      .flat()
      .includes(id);
  return (await changesIn(app, location)).find(isFor) ?? null;
}
