// Paths are matched as by git's `:(glob)`, except that `?` and brackets stand for themselves.

/** `*` stays within a folder and `**` crosses folders. A folder's name covers all that is in it. */
function toPattern(glob: string): RegExp {
  const plain = glob.replace(/^\.\/|\/+$/g, "");
  const source = (plain === "." || plain === "" ? "**" : plain).replace(
    /(?:\*{2,}\/)+|\*+|[.+?^${}()|[\]\\]/g,
    (mark) => {
      if (!mark.startsWith("*")) return `\\${mark}`;
      if (mark.endsWith("/")) return "(?:.*/)?";
      return mark === "*" ? "[^/]*" : ".*";
    },
  );
  return new RegExp(`^${source}(?:/|$)`, "s");
}

export type Matcher = (path: string) => boolean;

export function matcherOf(globs: readonly string[]): Matcher {
  const patterns = globs.map(toPattern);
  return (path) => patterns.some((pattern) => pattern.test(path));
}

export function within(paths: readonly string[], globs: readonly string[]): string[] {
  return paths.filter(matcherOf(globs));
}

export function outside(paths: readonly string[], globs: readonly string[]): string[] {
  const isInside = matcherOf(globs);
  return paths.filter((path) => !isInside(path));
}
