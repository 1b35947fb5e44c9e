import { resolve } from "node:path";
import { isFolder } from "../../adapters/files/user-files.ts";
import type { World } from "../../adapters/files/world.ts";
import { findRepository } from "../../adapters/git/repository.ts";
import { clipWords } from "../../kernel/text.ts";
import { type Proposed, readBreakdown } from "./machine/breakdown.ts";
import type { Named, Plan, Planned } from "./machine/state.ts";

/** Checks a breakdown, whoever wrote it, and stores it. Or else it says what is wrong. */
export async function storePlan(
  world: World,
  repos: readonly Named[],
  document: unknown,
): Promise<Plan | string> {
  const proposed = readBreakdown(document);
  if (typeof proposed === "string") return proposed;
  const changes: Planned[] = [];
  for (const { key, request, after, repo: said } of proposed) {
    const repo = await rootOf(world, repos, said);
    if (repo === null) {
      const names = repos.map(({ name }) => name).join(", ");
      return `"${key}" is in "${said}", which is no repository. Name one of: ${names}.`;
    }
    const title = clipWords(world.redact(request.split("\n")[0] ?? ""), 80);
    changes.push({ key, title, request: await world.blobs.put(request), after, repo });
  }
  const written = JSON.stringify({ changes: proposed }, null, 2);
  return { changes, document: await world.blobs.put(written) };
}

/** A name, or else a path from the first repository. */
async function rootOf(
  { env }: World,
  repos: readonly Named[],
  said: string | undefined,
): Promise<string | null> {
  const first = repos[0]?.repo.root ?? "";
  if (said === undefined) return first;
  const named = repos.find(({ name }) => name.toLowerCase() === said.toLowerCase());
  if (named) return named.repo.root;
  const path = resolve(first, said);
  const found = isFolder(path) ? await findRepository(path, env) : null;
  if (found?.dir !== "") return null;
  return (repos.find(({ repo }) => repo.gitDir === found.gitDir)?.repo ?? found).root;
}

export async function proposedIn({ blobs }: World, plan: Plan): Promise<Proposed[]> {
  return (JSON.parse(await blobs.get(plan.document)) as { changes: Proposed[] }).changes;
}
