import { checkoutHolding, keyOf, type Request, requestOf } from "../../app/trust/approvals.ts";
import { privateReads } from "../../app/trust/reads.ts";
import type { Graph } from "./dot/graph.ts";
import { wideningIn } from "./handlers/keys.ts";
import type { Layer } from "./handlers/layer.ts";
import type { Loaded } from "./handlers/load.ts";
import type { Settings } from "./handlers/settings.ts";

/** What a workflow's files would run outside the sandbox, hand to an agent, or send somewhere. */
export async function workflowRequests(
  env: NodeJS.ProcessEnv,
  { path, settings, files }: Loaded,
  graph: Graph,
): Promise<Request[]> {
  const { layers, graphFile } = settings;
  const ofSettings = new Map(layers.map((layer) => [layer.file, settingsIn(layer, settings)]));
  const file = graphFile && checkoutHolding(graphFile) ? graphFile : path;
  const read = files.filter((it) => !layers.some((layer) => layer.file === it));
  const ofGraph = [...programsIn(graph), ...(await privateReads(env, file, read))];
  return [...new Set([...ofSettings.keys(), file])].flatMap((it) =>
    requestOf(it, [...(ofSettings.get(it) ?? []), ...(it === file ? ofGraph : [])]),
  );
}

/** With the defaults of the inputs that they use, which are as much part of what is approved. */
function settingsIn(layer: Layer, settings: Settings): [string, unknown][] {
  const found = wideningIn(layer).map(([keys, value]): [string, unknown] => [keyOf(keys), value]);
  const used = JSON.stringify(found).matchAll(/\b(?:inputs|vars)\.(\w+)/g);
  const defaults = [...used].flatMap(([, name = ""]) =>
    (["inputs", "vars"] as const)
      .filter((group) => Object.hasOwn(settings[group], name))
      .map((group): [string, unknown] => [`${group}.${name}`, settings[group][name]]),
  );
  return [...found, ...defaults];
}

/** These run beside an agent, and not in a sandbox. */
function programsIn({ nodes }: Graph, under: readonly string[] = []): [string, unknown][] {
  return Object.values(nodes).flatMap(({ id, ask, child }) => {
    const path = [...under, id];
    const named = Object.entries({
      "acp.command": ask?.choice.acp,
      "tool_hooks.pre": ask?.toolHooks?.pre,
      "tool_hooks.post": ask?.toolHooks?.post,
    });
    return [
      ...named.flatMap(([key, it]): [string, unknown][] =>
        it ? [[`${keyOf(path)}.${key}`, it]] : [],
      ),
      ...(child ? programsIn(child.graph, path) : []),
    ];
  });
}
