import { join } from "node:path";
import { isFolder } from "../../../adapters/files/user-files.ts";
import { CHANGES_DIR, PROJECT_DIR } from "../machine/survey.ts";

/** A folder that is merely named `fab` may be anything. */
export function isFabProject(root: string): boolean {
  return [PROJECT_DIR, CHANGES_DIR].some((dir) => isFolder(join(root, dir)));
}
