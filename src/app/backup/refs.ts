import { join } from "node:path";
import type { Git } from "../../effects/git/git.ts";
import type { SavedRepository } from "./manifest.ts";

// A run's code is not in the journal but in its repository, under Drover's refs and on its branch.

async function refsIn(git: Git): Promise<[ref: string, commit: string][]> {
  const format = "--format=%(refname) %(objectname)";
  const listed = await git.run(["for-each-ref", format, "refs/drover", "refs/heads"]);
  return listed.split("\n").map((line) => line.split(" ") as [string, string]);
}

/** Bundles the commits of those refs that no remote has. */
export async function saveRefs(
  git: Git,
  branches: ReadonlySet<unknown>,
  into: { dir: string; name: string },
): Promise<SavedRepository> {
  const refs = (await refsIn(git)).filter(
    ([ref]) => ref.startsWith("refs/drover/") || branches.has(ref.replace("refs/heads/", "")),
  );
  const names = refs.map(([ref]) => `${ref}\n`).join("");
  const unpushed = ["--stdin", "--not", "--remotes"];
  const any = names && (await git.run(["rev-list", "--max-count=1", ...unpushed], names));
  if (any) await git.run(["bundle", "create", join(into.dir, into.name), ...unpushed], names);
  return { gitDir: git.cwd, refs: Object.fromEntries(refs), bundle: any ? into.name : null };
}

/** Makes the refs that are missing. One that is there may be newer, and stays. */
export async function restoreRefs(
  git: Git,
  { refs, bundle }: SavedRepository,
  dir: string,
): Promise<void> {
  const present = new Map(await refsIn(git));
  const missing = Object.entries(refs).filter(([ref]) => !present.has(ref));
  if (missing.length === 0) return;
  if (bundle) await git.run(["bundle", "unbundle", join(dir, bundle)]);
  const orders = missing.map(([ref, commit]) => `create ${ref} ${commit}\n`);
  await git.run(["update-ref", "--stdin"], orders.join(""));
}
