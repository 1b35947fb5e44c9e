import { existsSync, realpathSync } from "node:fs";
import { dirname, relative, sep } from "node:path";
import { Git } from "../../adapters/git/git.ts";
import { checkoutHolding } from "./approvals.ts";

/**
 * Of the files that a repository's `file` has Drover read, those that are not the repository's to
 * give: outside it, in `.git`, or ignored, as a `.env` is. Links are followed. Gives one setting.
 */
export async function privateReads(
  env: NodeJS.ProcessEnv,
  file: string,
  paths: readonly string[],
): Promise<[string, string[]][]> {
  const checkout = checkoutHolding(file);
  if (checkout === null || paths.length === 0) return [];
  const root = realpathSync(checkout);
  // What is not on disk was read from a commit.
  const real = paths.filter((it) => existsSync(it)).map((it) => realpathSync(it));
  const names = [...new Set(real)].map((it) => relative(root, it));
  const isOutside = (name: string): boolean =>
    name.split(sep).some((part) => part === ".." || part.toLowerCase() === ".git");
  const own = relative(root, existsSync(file) ? realpathSync(file) : file);
  const asked = [own, ...names].filter((it) => !isOutside(it));
  const ignored = await ignoredAmong(Git.at(root, env), asked);
  // A folder that is ignored whole, such as an installed package, may read its own files.
  const isBeside = (name: string): boolean =>
    ignored?.has(own) === true && name.startsWith(`${dirname(own)}${sep}`);
  const found = names.filter(
    (it) => isOutside(it) || ((ignored?.has(it) ?? true) && it !== own && !isBeside(it)),
  );
  return found.length > 0 ? [["reads", found.sort()]] : [];
}

/** Null if git cannot tell. */
export async function ignoredAmong(
  git: Git,
  names: readonly string[],
): Promise<Set<string> | null> {
  const paths = names.map((name) => `./${name}`);
  // With the index, git would refuse a path in a submodule.
  const { ok, stdout, stderr } = await git.attempt(
    ["check-ignore", "--no-index", "--stdin", "-z"],
    paths.join("\0"),
  );
  // It also fails if none is ignored, but then in silence.
  if (!ok) return stderr.includes("fatal:") ? null : new Set();
  const matched = stdout.split("\0").flatMap((it) => it.slice(2) || []);
  const tracked = new Set(
    await git.list(["ls-files", "-z", "--cached", "-i", "--exclude-standard"]),
  );
  return new Set(matched.filter((name) => !tracked.has(name)));
}
