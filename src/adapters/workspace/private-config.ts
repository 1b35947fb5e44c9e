import type { Git } from "../git/git.ts";

/** How the user's own git folder is laid out, what it includes, and what signs in to a server. */
const NOT_COPIED =
  /^(core\.(bare|worktree|repositoryformatversion|sparsecheckout.*|fsmonitor|splitindex)|extensions\.(?!objectformat|partialclone).*|index\.sparse|lfs\.storage|include(if)?\..*|http\.(.*\.)?extraheader)$/;

export const withoutLogin = (text: string): string =>
  text.replace(/(?<=\bhttps?:\/\/)[^/@\s]+@/g, "");

const FIXED = [
  "core.repositoryformatversion\n1",
  "core.bare\nfalse",
  // What runs here is given no key. Drover signs the commit that it ships.
  "commit.gpgsign\nfalse",
  "tag.gpgsign\nfalse",
  "gc.auto\n0",
  "maintenance.auto\nfalse",
];

/**
 * The text of a private git's config: the repository's own settings, and the user's identity, which
 * their global config may give only inside that repository.
 */
export async function privateConfig(repoGit: Git): Promise<string> {
  const listed = await repoGit.list(["config", "--list", "--show-scope", "-z"]);
  const copied = listed.filter((entry, index) => {
    // A scope comes before each entry.
    const scope = index % 2 === 1 && listed[index - 1];
    const [key = ""] = entry.split("\n");
    const isWanted =
      scope === "local" || scope === "worktree" || (scope && key.startsWith("user."));
    return isWanted && !NOT_COPIED.test(key);
  });
  return [...copied, ...FIXED].map((entry) => asSection(withoutLogin(entry))).join("");
}

/** An entry is its key, then a newline and its value. With neither of those it means true. */
function asSection(entry: string): string {
  const [, section, subsection, name, value = "true"] =
    /^([^.\n]+)\.(?:([^\n]*)\.)?([^.\n]+)(?:\n(.*))?$/s.exec(entry) ?? [];
  const head = subsection === undefined ? section : `${section} ${quoted(subsection)}`;
  return `[${head}]\n\t${name} = ${quoted(value)}\n`;
}

const quoted = (text: string): string =>
  `"${text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
