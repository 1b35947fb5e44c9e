import { join } from "node:path";
import { readUserText } from "../../adapters/files/user-files.ts";
import { STAGES } from "../../features/change/machine/stages.ts";
import { PROJECT_DIR } from "../../features/change/machine/survey.ts";
import { InputError } from "../../kernel/errors.ts";
import { plainText, section } from "../../kernel/markdown.ts";
import { fabFields, fieldAt } from "./fab-yaml.ts";
import { checked, type Layer } from "./layer.ts";

/** What a fab-kit project's own files set, in Drover's keys. */
export function fabLayers(root: string): Layer[] {
  const layers: Layer[] = [];
  for (const [name, treeOf] of Object.entries(READERS)) {
    const source = join(root, PROJECT_DIR, name);
    const text = readUserText(source);
    if (text !== null) layers.push(checked({ source, tree: treeOf(text, source) }));
  }
  return layers;
}

const READERS: Readonly<Record<string, (text: string, file: string) => Layer["tree"]>> = {
  "config.yaml"(text, file) {
    const tree = fabFields(text);
    if (typeof tree === "string") {
      const message = `${file} ${tree}\nCorrect that, then run the command again.`;
      throw new InputError("invalid_config", message);
    }
    const hooks = STAGES.map((stage) => {
      const [pre, post] = ["pre", "post"].map((when) => fieldAt(tree, "stage_hooks", stage, when));
      return [stage, { pre, post }];
    });
    // fab-kit's other providers are commands of its own making.
    const provider = (knob: string): unknown =>
      ["claude", "codex"].find(
        (name) =>
          name ===
          String(fieldAt(tree, "agent", knob))
            .trim()
            .toLowerCase(),
      );
    return {
      stage_hooks: Object.fromEntries(hooks),
      agent: { session: provider("session"), workers: provider("workers") },
    };
  },

  "code-review.md"(text) {
    const review = plainText(text).replace(/<!--.*?-->|[*`]/gs, "");
    const said = (heading: string, pattern: RegExp): string | undefined =>
      pattern.exec(section(review, heading)?.join("\n") ?? "")?.[1];
    const cycles = said("Rework Budget", /Max\s+cycles\s*:\s*(\d+)/i);
    return {
      pipeline: { max_cycles: cycles && Number(cycles) },
      forge: { copilot: said("Review Tools", /copilot\s*:\s*(false)/i) ? false : undefined },
    };
  },
};
