import { dirname, resolve } from "node:path";
import { Git } from "../../adapters/git/git.ts";
import { requireRepository } from "../../adapters/git/repository.ts";
import { InputError } from "../../kernel/errors.ts";
import type { App, Place } from "../app.ts";
import { loadLayers } from "../config/load.ts";
import type { LoadFlags } from "../kind.ts";
import { promptRequests } from "../templates.ts";
import { agentRequests, committedRequests } from "./agent-files.ts";
import { approvedFiles, checkoutHolding, isApproved, type Request, revoke } from "./approvals.ts";

type PlaceWithKinds = Place & Pick<App, "kinds">;

export interface RequestStatus extends Request {
  readonly approved: boolean;
}

/** What a workflow, a loop file or a project type asks for, or with no path the repository's config. */
export async function requestsAt(
  place: PlaceWithKinds,
  path: string | undefined,
  flags: LoadFlags & { readonly commit?: string },
): Promise<RequestStatus[]> {
  if (path !== undefined && flags.commit)
    throw new InputError("usage", "Give a path or a commit, and not both.");
  const requests = await (path !== undefined
    ? ofPath(place, path, flags)
    : flags.commit
      ? ofCommit(place, flags.commit)
      : ofConfig(place));
  return Promise.all(
    requests.map(async (it) => ({ ...it, approved: await isApproved(place.env, it) })),
  );
}

/** The repository's other files that have been approved. */
export async function approvedBesides(
  { cwd, env }: Place,
  requests: readonly Request[],
): Promise<string[]> {
  const all = await approvedFiles(env, (await requireRepository(cwd, env)).root);
  return all.filter((file) => !requests.some((it) => it.file === file));
}

/** With no path, it withdraws every approval of the repository. Gives the files. */
export async function revokeAt(
  place: PlaceWithKinds,
  path: string | undefined,
  flags: LoadFlags,
): Promise<string[]> {
  const { cwd, env } = place;
  if (path === undefined) return revoke(env, (await requireRepository(cwd, env)).root);
  const asking = (await ofPath(place, path, flags)).map(({ file }) => file);
  const revoked: string[] = [];
  for (const file of [resolve(cwd, path), ...asking])
    revoked.push(...(await revoke(env, checkoutHolding(file) ?? "/", [file])));
  return revoked;
}

async function ofConfig({ cwd, env }: Place): Promise<Request[]> {
  const { root } = await requireRepository(cwd, env);
  return [
    ...(await loadLayers(env, root)).requests,
    ...(await promptRequests(env, root)),
    ...(await agentRequests(env, root)),
  ];
}

async function ofCommit({ cwd, env }: Place, revision: string): Promise<Request[]> {
  const { root } = await requireRepository(cwd, env);
  const commit = await Git.at(root, env).commitOf(revision);
  if (!commit) throw new InputError("usage", `${revision} names no commit in ${root}.`);
  return committedRequests(env, root, commit);
}

async function ofPath(
  place: PlaceWithKinds,
  name: string,
  flags: LoadFlags,
): Promise<readonly Request[]> {
  const path = resolve(place.cwd, name);
  if (/\/\.drover\/(config\.ya?ml|prompts)$/.test(path))
    return ofConfig({ cwd: dirname(dirname(path)), env: place.env });
  for (const kind of place.kinds.toReversed()) {
    const requests = await (await kind.files?.())?.requests(place, name, flags);
    if (requests) return requests;
  }
  throw new InputError("usage", `${name} is no file that Drover runs.`);
}
