import { requireRepository } from "../../adapters/git/repository.ts";
import type { App } from "../../app/app.ts";
import { loadConfig } from "../../app/config/load.ts";
import { knownKind } from "../../app/kinds.ts";
import { hostedForge, reach } from "../../app/shipping.ts";
import { DroverError } from "../../kernel/errors.ts";
import type { Note } from "./machine/state.ts";

const PULL =
  /^(?:([\w.-]+\/[\w.-]+)?#|https?:\/\/([^/]+)\/(?:\S+\/)?([\w.-]+\/[\w.-]+)\/pulls?\/)(\d+)\/?$/;

/** A ref that is neither a change nor a pull request is only words, and never ends a wait. */
export async function hasMerged(app: App, { id, repo }: Note, ref: string): Promise<boolean> {
  const [, short, host, long, number] = PULL.exec(ref) ?? [];
  if (!number) {
    const run = (await app.engine.list({ idPrefix: ref })).find((it) => it.id === ref);
    return Boolean(run && knownKind(app, run)?.isMerged?.(run.summary));
  }
  const location = repo === null ? null : await requireRepository(repo, app.env);
  const forge =
    location && (await hostedForge(app, location, await loadConfig(app.env, location.root)));
  if (!location || !forge || (host && host.split(":")[0] !== forge.host.split(":")[0])) {
    const message = `${id} waits for ${ref}, but was not added in a repository on that forge, so it is not checked.`;
    throw new DroverError("no_forge", message);
  }
  const client = await reach(app, location, { ...forge, project: short ?? long ?? forge.project });
  return (await client.pull(Number(number))).state === "merged";
}
