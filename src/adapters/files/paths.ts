import { relative } from "node:path";

/** A folder counts as inside itself. */
export function isInside(path: string, folder: string): boolean {
  return !/^\.\.(\/|$)/.test(relative(folder, path));
}
