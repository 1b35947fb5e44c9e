import { resolve } from "node:path";
import type { KindFiles } from "../../app/kind.ts";
import { InputError } from "../../kernel/errors.ts";
import { remedy } from "../../kernel/remedy.ts";
import { load, requireGraph } from "./load.ts";
import { workflowRequests } from "./requests.ts";

/** A workflow can be named in many ways, so any name that reaches it is taken for one. */
export const files: KindFiles = {
  async requests(place, name, flags) {
    if (resolve(place.cwd, name).endsWith("/.fabro/project.toml")) {
      throw new InputError("usage", `${name} is approved with a workflow that uses it.`, {
        remedies: [remedy("Name a workflow", "trust", { path: null })],
      });
    }
    const loaded = await load(place, name, flags);
    return workflowRequests(place.env, loaded, requireGraph(loaded));
  },
};
