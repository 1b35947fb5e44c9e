import { join, relative } from "node:path";

/** A folder counts as inside itself. */
export function isInside(path: string, folder: string): boolean {
  return !/^\.\.(\/|$)/.test(relative(folder, path));
}

export function blobPath(dir: string, hash: string): string {
  return join(dir, hash.slice(0, 2), hash.slice(2));
}
