import { lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Attachment } from "../../steps/attachment.ts";
import type { Workspace } from "../../steps/workspace.ts";
import { readText } from "../files/durable.ts";
import { hashOf } from "../files/store.ts";
import type { Git } from "../git/git.ts";

/** Well above the source files, fixtures and images that people commit. */
export const LARGE_BYTES = 10_000_000;

/** With no plan there is no way to say that a large file is meant, so only what GitHub refuses is left out. */
const HUGE_BYTES = 100 * 1024 * 1024;

/** What crashes, patches, editors and background jobs leave behind. */
const LEFT_BEHIND =
  /(^|\/)(core\.\d+|nohup\.out|(npm|yarn|pnpm)-(debug|error)\.log[.\d]*|hs_err_pid\d+\.log|[^/]+\.(orig|rej|sw[op]|heapsnapshot|hprof|stackdump)|[^/]+~)$/;

/** A script or a folder may be called that too, so it counts only if it is as large as a dump. */
const CORE = /(^|\/)core$/;
const MIN_CORE_BYTES = 100_000;

/** A line of the plan by which an author says that such a file is meant. */
const KEEP = /^[-*\s]*Keep:\s*`?(.+?)`?\s*$/gim;

export const sizeOf = (dir: string, path: string): number =>
  lstatSync(join(dir, path), { throwIfNoEntry: false })?.size ?? 0;

/** Those of some new files that stay out of a snapshot. */
export async function leftoversAmong(
  git: Git,
  paths: readonly string[],
  workspace: Parameters<typeof accidentsAmong>[2],
): Promise<string[]> {
  const accidents = await accidentsAmong(git, paths, workspace);
  return [...new Set([...accidents, ...(await attachmentsAmong(git, paths, workspace))])];
}

/** Copies of what was attached to the request. One that the base has too may have been moved, and is no secret. */
export async function attachmentsAmong(
  git: Git,
  paths: readonly string[],
  { attachments = [], base }: Workspace,
): Promise<string[]> {
  const isCopy = (path: string, { bytes, blob }: Attachment): boolean => {
    const file = join(git.cwd, path);
    const stats = lstatSync(file, { throwIfNoEntry: false });
    return (
      !!stats?.isFile() && stats.size === bytes && hashOf(readFileSync(file, "base64")) === blob
    );
  };
  const copies = paths.filter((path) => attachments.some((it) => isCopy(path, it)));
  if (copies.length === 0) return [];
  const committed = await git.run(["ls-tree", "-r", base.commit]);
  const ids = (await git.run(["hash-object", "--", ...copies])).split("\n");
  return copies.filter((_, index) => !committed.includes(` ${ids[index]}\t`));
}

/**
 * Those of some new files that look like accidents. One is meant after all if the plan says so, if
 * the run already holds it or a workflow's step has committed it, or if it goes into LFS.
 */
async function accidentsAmong(
  git: Git,
  paths: readonly string[],
  { snapshot, documentsDir }: Workspace & { readonly snapshot: { readonly head?: string } },
): Promise<string[]> {
  const plan = await readText(join(documentsDir, "plan.md"));
  const limit = plan === null ? HUGE_BYTES : LARGE_BYTES;
  const suspects = paths.filter(
    (path) =>
      LEFT_BEHIND.test(path) || sizeOf(git.cwd, path) > (CORE.test(path) ? MIN_CORE_BYTES : limit),
  );
  if (suspects.length === 0) return [];
  const meant = new Set([...(plan ?? "").matchAll(KEEP)].map(([, path]) => path));
  for (const held of [snapshot.tree, ...(snapshot.head ? [snapshot.head] : [])])
    for (const path of await git.list(["ls-tree", "-r", "--name-only", "-z", held]))
      meant.add(path);
  const filters = await git.run(["check-attr", "-z", "--stdin", "filter"], suspects.join("\0"));
  for (const [, path] of filters.matchAll(/([^\0]+)\0filter\0lfs\0/g)) meant.add(path);
  return suspects.filter((path) => !meant.has(path));
}
