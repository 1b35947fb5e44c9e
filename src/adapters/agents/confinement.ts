import { lstatSync, realpathSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";

// The rules for the agents whose permissions Drover itself decides.

/** What could chain, redirect or substitute a second command. */
const SHELL_SYNTAX = /[;&|<>`$()\n\r]/;

/** A listed command as it stands, or with further plain arguments. */
export function isListed(command: string, allow: readonly string[]): boolean {
  const words = command.trim().replace(/ 2>&1$/, "");
  return allow.some(
    (listed) =>
      words === listed ||
      (words.startsWith(`${listed} `) && !SHELL_SYNTAX.test(words.slice(listed.length))),
  );
}

/**
 * Where a path really leads, or null if that is outside the checkout and the documents, or among
 * git's own files. The path need not exist.
 */
export function confine(
  path: string,
  { cwd, top, documentsDir }: Readonly<Record<"cwd" | "top" | "documentsDir", string>>,
): string | null {
  const real = follow(resolve(cwd, path));
  if (real === null) return null;
  const inside = [top, documentsDir].some((root) =>
    relative(follow(root) ?? root, real)
      .split(sep)
      .every((name) => name !== ".." && name.toLowerCase() !== ".git"),
  );
  return inside ? real : null;
}

/** Null for a link that leads nowhere, because a write would create its target. */
function follow(path: string): string | null {
  try {
    return realpathSync(path);
  } catch {
    const parent = follow(dirname(path));
    return parent === null || isLink(path) ? null : join(parent, basename(path));
  }
}

function isLink(path: string): boolean {
  try {
    return lstatSync(path).isSymbolicLink();
  } catch {
    return false;
  }
}
