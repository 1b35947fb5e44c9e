import { basename, dirname, join, resolve } from "node:path";
import { isFile } from "../../adapters/files/user-files.ts";
import { Git } from "../../adapters/git/git.ts";
import { requireRepository } from "../../adapters/git/repository.ts";
import {
  loadProjectType,
  MANIFEST,
  requestsOfType,
} from "../../features/generate/project-types.ts";
import { loadLoop, requireDefinition } from "../../features/loop/load.ts";
import { type LoadFlags, load, requireGraph } from "../../features/workflow/load.ts";
import { workflowRequests } from "../../features/workflow/requests.ts";
import { InputError } from "../../kernel/errors.ts";
import { remedy } from "../../kernel/remedy.ts";
import type { Place } from "../app.ts";
import { loadLayers } from "../config/load.ts";
import { promptRequests } from "../templates.ts";
import { agentRequests, committedRequests } from "./agent-files.ts";
import { approvedFiles, checkoutHolding, isApproved, type Request, revoke } from "./approvals.ts";

export interface Standing extends Request {
  readonly approved: boolean;
}

/** What a workflow, a loop file or a project type asks for, or with no path the repository's config. */
export async function requestsAt(
  place: Place,
  path: string | undefined,
  flags: LoadFlags & { readonly commit?: string },
): Promise<Standing[]> {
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
  place: Place,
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

async function ofPath(place: Place, name: string, flags: LoadFlags): Promise<readonly Request[]> {
  const path = resolve(place.cwd, name);
  if (/\/\.drover\/(config\.ya?ml|prompts)$/.test(path))
    return ofConfig({ cwd: dirname(dirname(path)), env: place.env });
  const type = basename(path) === MANIFEST ? dirname(path) : path;
  if (isFile(join(type, MANIFEST))) return requestsOfType(place.env, loadProjectType(type));
  if (/\.ya?ml$/i.test(path)) {
    const loop = await loadLoop(place, path);
    requireDefinition(loop);
    return loop.requests;
  }
  if (path.endsWith("/.fabro/project.toml")) {
    const message = `${name} is approved with a workflow that uses it.`;
    throw new InputError("usage", message, {
      remedies: [remedy("Name a workflow", "trust", { path: null })],
    });
  }
  const loaded = await load(place, name, flags);
  return workflowRequests(place.env, loaded, requireGraph(loaded));
}
