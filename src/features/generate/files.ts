import { basename, dirname, join, resolve } from "node:path";
import { isFile } from "../../adapters/files/user-files.ts";
import type { KindFiles } from "../../app/kind.ts";
import { loadProjectType, MANIFEST, requestsOfType } from "./project-types.ts";

/** A project type is named by its folder, or by the manifest in that. */
export const files: KindFiles = {
  async requests({ cwd, env }, name) {
    const path = resolve(cwd, name);
    const dir = basename(path) === MANIFEST ? dirname(path) : path;
    return isFile(join(dir, MANIFEST)) ? requestsOfType(env, loadProjectType(dir)) : null;
  },
};
