import { copyFile, rm, stat, utimes } from "node:fs/promises";
import type { Git } from "./git.ts";

/** Secrets, dependencies and caches. Untracked ones stay out even where nothing ignores them. */
const NEVER_SHIPPED =
  /^(?:.*?\/)??(?:node_modules|__pycache__|\.venv|\.pytest_cache|\.mypy_cache|\.ruff_cache|\.DS_Store|\.env(?:\.(?!example$|sample$|template$|dist$)[^/]+)?)(?=\/|$)/;

export interface Captured {
  readonly tree: string;
  readonly leftOut: readonly string[];
}

/**
 * Writes a checkout's files, untracked ones included, as a tree. `git` must be set to a private
 * index, so that whatever is staged in the checkout stays as it is. `keepOut` gives null to take
 * an untracked file in, or else the name to report it under, which may be empty.
 */
export async function captureTree(
  git: Git,
  keepOut: (path: string) => string | null,
): Promise<Captured> {
  await git.run(["add", "--update"]);
  const leftOut = new Set<string>();
  const added = (await untracked(git)).filter((path) => {
    // Git lists a repository inside the checkout as a folder, and cannot store its files.
    const reason = path.endsWith("/") ? path : keepOut(path);
    if (reason) leftOut.add(reason);
    return reason === null;
  });
  if (added.length > 0) {
    await git.run(["update-index", "--add", "--replace", "-z", "--stdin"], added.join("\0"));
  }
  return { tree: await git.run(["write-tree"]), leftOut: [...leftOut] };
}

export function untracked(git: Git): Promise<string[]> {
  return git.list(["ls-files", "--others", "--exclude-standard", "-z"]);
}

/** The part of an untracked path that keeps it from being shipped, if any. */
export function neverShipped(path: string): string | null {
  return NEVER_SHIPPED.exec(path)?.[0] ?? null;
}

/** Starts a private index from the checkout's own, whose file times spare git from hashing. */
export async function privateIndex(git: Git, path: string): Promise<Git> {
  const own = await git.run(["rev-parse", "--path-format=absolute", "--git-path", "index"]);
  await Promise.all([path, `${path}.lock`].map((file) => rm(file, { force: true })));
  const times = await stat(own).catch(() => null);
  if (times) {
    await copyFile(own, path);
    // Git trusts a file's time only if it is older than the index's.
    await utimes(path, times.atime, times.mtime);
  }
  return git.with({ GIT_INDEX_FILE: path });
}
