import { resolve } from "node:path";
import type { KindFiles } from "../../app/kind.ts";
import { loadLoop, requireDefinition } from "./load.ts";

export const files: KindFiles = {
  async requests(place, name) {
    const path = resolve(place.cwd, name);
    if (!/\.ya?ml$/i.test(path)) return null;
    const loop = await loadLoop(place, path);
    requireDefinition(loop);
    return loop.requests;
  },
};
