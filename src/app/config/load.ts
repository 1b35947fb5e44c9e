import { dirname, join } from "node:path";
import { isFile, readUserText } from "../../adapters/files/user-files.ts";
import { InputError } from "../../kernel/errors.ts";
import { configFileIn, Home } from "../home.ts";
import { isApproved, keyOf, type Request, Untrusted } from "../trust/approvals.ts";
import { fabLayers } from "./fab.ts";
import { checked, fileLayer, type Layer, typedValue } from "./layer.ts";
import { OWN_ONLY, sortByReach } from "./reach.ts";
import { type Config, configSchema, DEFAULTS, settingPaths } from "./schema.ts";
import { merge, nest, type Tree } from "./tree.ts";

const DEFAULT_LAYER: Layer = { source: "default", tree: DEFAULTS };

export function repoConfigFile(root: string): string {
  return configFileIn(join(root, ".drover"));
}

export interface Layers {
  /** Lowest first: defaults, fab-kit's files, the user's file, the repository's file, the environment. */
  readonly layers: readonly Layer[];
  readonly requests: readonly Request[];
  /** The layers leave out what these ask for. */
  readonly unapproved: readonly Request[];
}

export async function loadLayers(env: NodeJS.ProcessEnv, root: string | null): Promise<Layers> {
  const own = layersOf(new Home(env).configFile);
  const [requests, unapproved]: [Request[], Request[]] = [[], []];
  async function admitted(layers: readonly Layer[]): Promise<Layer[]> {
    const kept: Layer[] = [];
    for (const layer of layers) {
      const { source } = layer;
      const { tree, free, request } = vet(layer, own);
      const isOpen = request && !(await isApproved(env, request));
      if (request) requests.push(request);
      if (isOpen) unapproved.push(request);
      kept.push({ source, tree: isOpen ? free : tree });
    }
    return kept;
  }
  const layers = [
    DEFAULT_LAYER,
    ...(await admitted(root ? fabLayers(root) : [])),
    ...own,
    ...(await admitted(root ? layersOf(repoConfigFile(root)) : [])),
  ];
  for (const path of settingPaths()) {
    const source = `DROVER_${path.join("_").replaceAll("-", "_").toUpperCase()}`;
    const text = env[source];
    if (text) layers.push(checked({ source, tree: nest(path, typedValue(path, text)) }));
  }
  return { layers, requests, unapproved };
}

/** For whatever starts something. It refuses a repository that asks for more than was approved. */
export async function loadConfig(env: NodeJS.ProcessEnv, root: string | null): Promise<Config> {
  const { layers, unapproved } = await loadLayers(env, root);
  if (root && unapproved.length > 0) throw new Untrusted(unapproved, { repo: root });
  return toConfig(layers);
}

/** For whatever only reads or stops. It goes without what was not approved. */
export async function loadApprovedConfig(
  env: NodeJS.ProcessEnv,
  root: string | null,
): Promise<Config> {
  return toConfig((await loadLayers(env, root)).layers);
}

/** What a repository's config would ask for with this text. */
export function requestIn(env: NodeJS.ProcessEnv, file: string, text: string): Request | undefined {
  return vet(fileLayer(file, text), layersOf(new Home(env).configFile)).request;
}

function vet(layer: Layer, users: readonly Layer[]): { tree: Tree; free: Tree; request?: Request } {
  const { source } = layer;
  const tree = Object.fromEntries(
    Object.entries(layer.tree).filter(([key]) => !OWN_ONLY.includes(key)),
  );
  const { free, widening } = sortByReach(tree, {
    own: toConfig([DEFAULT_LAYER, ...users]),
    wanted: toConfig([DEFAULT_LAYER, ...users, { source, tree }]),
  });
  const settings = Object.fromEntries(widening.map(([path, value]) => [keyOf(path), value]));
  return { tree, free, ...(widening.length > 0 && { request: { file: source, settings } }) };
}

function layersOf(file: string): Layer[] {
  const other = join(dirname(file), "config.yml");
  if (other !== file && isFile(other)) {
    const message = `${file} and ${other} both exist, and only one is read. Move the settings into one, and delete the other.`;
    throw new InputError("invalid_config", message);
  }
  const text = readUserText(file);
  return text === null ? [] : [fileLayer(file, text)];
}

export function toConfig(layers: readonly Layer[]): Config {
  return configSchema.parse(layers.reduce((tree, layer) => merge(tree, layer.tree), {}));
}
