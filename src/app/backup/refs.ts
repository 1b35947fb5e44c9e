import { join } from "node:path";
import type { Git } from "../../adapters/git/git.ts";
import type { SavedRepository } from "./manifest.ts";

// A run's code is not in the journal but in its repository, under Drover's refs and on its branch.

async function refsIn(git: Git): Promise<[ref: string, commit: string][]> {
  const format = "--format=%(refname) %(objectname)";
  const listed = await git.run(["for-each-ref", format, "refs/drover", "refs/heads"]);
  return listed.split("\n").map((line) => line.split(" ") as [string, string]);
}

// Any other branch may be deleted from the forge once it is merged, and a new clone then lacks it.
// Git takes a pattern with no wildcard for a folder, hence the brackets.
const LASTING = ["HEAD", "main", "master"].map((name) => `--glob=refs/remotes/origi[n]/${name}`);

/** Bundles the commits of those refs, but for what a new clone is sure to have. */
export async function saveRefs(
  git: Git,
  branches: ReadonlySet<unknown>,
  into: { dir: string; name: string },
): Promise<SavedRepository> {
  const refs = (await refsIn(git)).filter(
    ([ref]) => ref.startsWith("refs/drover/") || branches.has(ref.replace("refs/heads/", "")),
  );
  const names = refs.map(([ref]) => `${ref}\n`).join("");
  const unpushed = ["--stdin", "--not", ...LASTING];
  const any = names && (await git.run(["rev-list", "--max-count=1", ...unpushed], names));
  if (any) await git.run(["bundle", "create", join(into.dir, into.name), ...unpushed], names);
  return { gitDir: git.cwd, refs: Object.fromEntries(refs), bundle: any ? into.name : null };
}

/**
 * Makes the refs that are missing. One that is there stays, but a run that goes on from the backup
 * will move it, so where it has changed since it is also kept under `aside`. Gives whether any was.
 */
export async function restoreRefs(
  git: Git,
  { refs, bundle }: SavedRepository,
  { dir, aside }: { dir: string; aside: string },
): Promise<boolean> {
  const present = new Map(await refsIn(git));
  const runs = new Set(Object.keys(refs).map(runOf));
  const later = [...present].filter(([ref, commit]) =>
    ref in refs ? refs[ref] !== commit : runOf(ref) !== null && runs.has(runOf(ref)),
  );
  await create(
    git,
    later.map(([ref, commit]) => [aside + ref.slice("refs/".length), commit]),
  );
  const missing = Object.entries(refs).filter(([ref]) => !present.has(ref));
  if (missing.length > 0 && bundle) await git.run(["bundle", "unbundle", join(dir, bundle)]);
  await create(git, missing);
  return later.length > 0;
}

function runOf(ref: string): string | null {
  return /^refs\/drover\/([^/]+)\//.exec(ref)?.[1] ?? null;
}

async function create(git: Git, refs: readonly (readonly [string, string])[]): Promise<void> {
  const orders = refs.map(([ref, commit]) => `create ${ref} ${commit}\n`);
  if (orders.length > 0) await git.run(["update-ref", "--stdin"], orders.join(""));
}
