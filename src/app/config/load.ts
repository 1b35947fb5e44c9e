import { join } from "node:path";
import { readText } from "../../effects/files/durable.ts";
import { Home } from "../home.ts";
import { fabLayers } from "./fab.ts";
import { checked, fileLayer, type Layer, typedValue } from "./layer.ts";
import { type Config, configSchema, DEFAULTS, settingPaths } from "./schema.ts";
import { merge, nest } from "./tree.ts";

export function repoConfigFile(root: string): string {
  return join(root, ".drover", "config.yaml");
}

/** Lowest first: defaults, fab-kit's files, the user's file, the repository's file, the environment. */
export async function loadLayers(env: NodeJS.ProcessEnv, root: string | null): Promise<Layer[]> {
  const layers: Layer[] = [{ source: "default", tree: DEFAULTS }];
  if (root) layers.push(...(await fabLayers(root)));
  for (const file of [new Home(env).configFile, ...(root ? [repoConfigFile(root)] : [])]) {
    const text = await readText(file);
    if (text !== null) layers.push(fileLayer(file, text));
  }
  for (const path of settingPaths()) {
    const source = `DROVER_${path.join("_").replaceAll("-", "_").toUpperCase()}`;
    const text = env[source];
    if (text) layers.push(checked({ source, tree: nest(path, typedValue(path, text)) }));
  }
  return layers;
}

export function toConfig(layers: readonly Layer[]): Config {
  return configSchema.parse(layers.reduce((tree, layer) => merge(tree, layer.tree), {}));
}

export async function loadConfig(env: NodeJS.ProcessEnv, root: string | null): Promise<Config> {
  return toConfig(await loadLayers(env, root));
}
