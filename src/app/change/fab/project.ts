import { existsSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { readText } from "../../../effects/files/durable.ts";
import { errorMessage, InputError } from "../../../kernel/errors.ts";
import { isRecord } from "../../../kernel/record.ts";
import { plainText, section } from "../../../machines/change/documents/markdown.ts";
import { STAGES } from "../../../machines/change/stages.ts";
import { CHANGES_DIR, PROJECT_DIR } from "../../../machines/change/survey.ts";
import { checked, type Layer } from "../../config/layer.ts";
import { loadLayers, toConfig } from "../../config/load.ts";
import type { Config } from "../../config/schema.ts";

/** A folder that is merely named `fab` may be anything. */
export function isFabProject(root: string): boolean {
  return [PROJECT_DIR, CHANGES_DIR].some((dir) => existsSync(join(root, dir)));
}

/** The config, with what `fab/project` sets in place of Drover's defaults. */
export async function loadChangeConfig(env: NodeJS.ProcessEnv, root: string): Promise<Config> {
  const layers = await loadLayers(env, root);
  return toConfig(isFabProject(root) ? layers.toSpliced(1, 0, await fabLayer(root)) : layers);
}

async function fabLayer(root: string): Promise<Layer> {
  const read = async (name: string): Promise<string> =>
    plainText((await readText(join(root, PROJECT_DIR, name))) ?? "");
  const file = join(root, PROJECT_DIR, "config.yaml");
  let config: unknown;
  try {
    config = parse(await read("config.yaml"), { logLevel: "error" });
  } catch (error) {
    const message = `${file} is not valid YAML: ${errorMessage(error).split("\n")[0]}\nCorrect that, then run the command again.`;
    throw new InputError("invalid_config", message);
  }
  const under = (tree: unknown, key: string): unknown => (isRecord(tree) ? tree[key] : undefined);
  const hook = (stage: string, when: string): unknown =>
    under(under(under(config, "stage_hooks"), stage), when);
  // fab-kit's other providers are commands of its own making.
  const provider = (knob: string): unknown =>
    ["claude", "codex"].find((name) => name === under(under(config, "agent"), knob));
  const review = (await read("code-review.md")).replace(/<!--.*?-->/gs, "").replace(/[*`]/g, "");
  const said = (heading: string, pattern: RegExp): string | undefined =>
    pattern.exec(section(review, heading)?.join("\n") ?? "")?.[1];
  const cycles = said("Rework Budget", /Max\s+cycles\s*:\s*(\d+)/i);
  const tree = {
    stage_hooks: Object.fromEntries(
      STAGES.map((it) => [it, { pre: hook(it, "pre"), post: hook(it, "post") }]),
    ),
    agent: { session: provider("session"), workers: provider("workers") },
    pipeline: { max_cycles: cycles && Number(cycles) },
    forge: { copilot: said("Review Tools", /copilot\s*:\s*(false)/i) ? false : undefined },
  };
  return checked({ source: file, tree });
}
