import { readdir } from "node:fs/promises";
import { join, relative } from "node:path";
import { invariant } from "../../kernel/errors.ts";
import { writeDurably } from "../files/durable.ts";
import { getBlob, hashOf, putBlob, readBytes, type Store } from "../files/store.ts";
import type { Manifest } from "./manifest.ts";

/** Where a worker keeps its copy of the person's repository, in the run's folder. */
export const COPY = "checkout";

/** Documents, a loop's edges, a job's zip and link, and what git itself does not carry. */
const AT_TOP = /^(documents(-[^/]+)?|edges|link|[^/]+\.zip)$/;
const IN_GIT = [
  `${COPY}/.git/drover/pulls.json`,
  "repository/.git/config",
  "repository/.git/info/attributes",
];

/** Each machine writes these for itself, from the events. */
const DERIVED = /^documents\/\.(status\.yaml|history\.jsonl|gitignore)$|\.tmp$/;

/** Stores the files of a run's folder that `known` does not have as they are. Gives them all. */
export async function saveFiles(
  store: Store,
  dir: string,
  known: Manifest["files"],
  wanted: (path: string) => boolean = () => true,
): Promise<Record<string, string>> {
  const paths = [...(await filesUnder(dir, dir)), ...IN_GIT].filter((it) => !DERIVED.test(it));
  const files: Record<string, string> = {};
  for (const path of paths.filter(wanted).sort()) {
    const bytes = await readBytes(join(dir, path));
    if (!bytes) continue;
    const hash = hashOf(bytes);
    files[path] = hash === known[path] ? hash : await putBlob(store, bytes);
  }
  return files;
}

export async function restoreFile(
  store: Store,
  dir: string,
  path: string,
  hash: string,
): Promise<void> {
  const parts = path.split("/");
  const isKept = IN_GIT.includes(path) || (AT_TOP.test(parts[0] ?? "") && !parts.includes(".."));
  invariant(isKept, `a manifest names ${path}`);
  await writeDurably(join(dir, path), await getBlob(store, hash));
}

/** Links are not followed, because an agent could point one at any file of the machine. */
async function filesUnder(top: string, dir: string): Promise<string[]> {
  const entries = await readdir(dir, { withFileTypes: true }).catch(() => []);
  const found = entries
    .filter(({ name }) => dir !== top || AT_TOP.test(name))
    .map(async (entry) => {
      const path = join(dir, entry.name);
      if (entry.isDirectory()) return filesUnder(top, path);
      return entry.isFile() ? [relative(top, path)] : [];
    });
  return (await Promise.all(found)).flat();
}
