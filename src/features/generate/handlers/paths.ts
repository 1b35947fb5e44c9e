import { isCache, isSecret } from "../../../adapters/git/capture.ts";
import { type Matcher, matcherOf } from "../../../kernel/glob.ts";

const MAX_PATH_BYTES = 240;

const UNPORTABLE = /[\p{C}<>:"|?*\\]|[ .](\/|$)|(^|\/)(con|prn|aux|nul|com\d|lpt\d)(\.|\/|$)/iu;
const GITS_OWN = /(^|\/)(\.git|git~\d|\.gitmodules)(\/|$)/i;
const isKeyFile = matching([
  "*.pem",
  "*.key",
  "*.p12",
  "*.pfx",
  "id_rsa",
  "id_ed25519",
  ".npmrc",
  ".pypirc",
  ".netrc",
]);

/** As in `.gitignore`: a pattern with no `/` matches at any depth, and a folder's takes in its files. */
export function matching(patterns: readonly string[]): Matcher {
  const globs = patterns.map((it) => (/\/./.test(it) ? it.replace(/^\//, "") : `**/${it}`));
  const matches = matcherOf(globs.map((it) => it.toLowerCase()));
  return (path) => matches(path.toLowerCase());
}

/** Why no project may hold a file at this path, or null if it may. */
export function pathFault(path: string, isOutput: Matcher): string | null {
  const parts = path.split("/");
  if (/^([/~]|[a-z]:)/i.test(path)) return "is absolute, and must start at the top of the project";
  if (parts.includes("..")) return "has `..` in it, and must stay inside the project";
  if (parts.some((part) => part === "" || part === ".")) return "is not the path of a file";
  if (Buffer.byteLength(path) > MAX_PATH_BYTES) return "is too long a path";
  if (UNPORTABLE.test(path)) return "is not a name that every system allows";
  if (GITS_OWN.test(path)) return "belongs to git";
  if (isSecret(path) || isKeyFile(path)) return "is a place for secrets, which are not packed";
  if (isCache(path) || isOutput(path))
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
