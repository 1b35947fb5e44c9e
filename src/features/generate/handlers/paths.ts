import { isCache, isSecret } from "../../../adapters/git/capture.ts";
import { within } from "../../../kernel/glob.ts";

const MAX_PATH_BYTES = 240;

const UNPORTABLE = /[\p{C}<>:"|?*\\]|[ .](\/|$)|(^|\/)(con|prn|aux|nul|com\d|lpt\d)(\.|\/|$)/iu;
const GITS_OWN = /(^|\/)(\.git|git~\d|\.gitmodules)(\/|$)/i;
const KEY_FILES = [
  "*.pem",
  "*.key",
  "*.p12",
  "*.pfx",
  "id_rsa",
  "id_ed25519",
  ".npmrc",
  ".pypirc",
  ".netrc",
];

/** As in `.gitignore`: a pattern with no `/` matches at any depth, and a folder's takes in its files. */
export function matches(path: string, patterns: readonly string[]): boolean {
  const globs = patterns.map((it) => (/\/./.test(it) ? it.replace(/^\//, "") : `**/${it}`));
  return (
    within(
      [path.toLowerCase()],
      globs.map((it) => it.toLowerCase()),
    ).length > 0
  );
}

/** Why no project may hold a file at this path, or null if it may. */
export function pathFault(path: string, output: readonly string[]): string | null {
  const parts = path.split("/");
  if (/^([/~]|[a-z]:)/i.test(path)) return "is absolute, and must start at the top of the project";
  if (parts.includes("..")) return "has `..` in it, and must stay inside the project";
  if (parts.some((part) => part === "" || part === ".")) return "is not the path of a file";
  if (Buffer.byteLength(path) > MAX_PATH_BYTES) return "is too long a path";
  if (UNPORTABLE.test(path)) return "is not a name that every system allows";
  if (GITS_OWN.test(path)) return "belongs to git";
  if (isSecret(path) || matches(path, KEY_FILES))
    return "is a place for secrets, which are not packed";
  if (isCache(path) || matches(path, output))
    return "is build output or a dependency, which are not packed";
  return null;
}

/** Another path that cannot be unpacked beside this one: for its case, or as a file where a folder is. */
export function clashOf(path: string, others: Iterable<string>): string | null {
  const parts = path.split("/");
  for (const other of others) {
    if (other === path) continue;
    const theirs = other.split("/");
    const fork = parts.findIndex((part, index) => part !== theirs[index]);
    if (fork < 0 || fork === theirs.length) return other;
    if (parts[fork]?.toLowerCase() === theirs[fork]?.toLowerCase()) return other;
  }
  return null;
}
