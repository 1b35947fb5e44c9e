import { readdir } from "node:fs/promises";
import { join } from "node:path";
import type { BlobHash } from "../context/prompt.ts";
import { PLACEHOLDER } from "../effects/agent/prompt.ts";
import { readText } from "../effects/files/durable.ts";
import type { World } from "../effects/files/world.ts";
import { InputError } from "../kernel/errors.ts";

/** Stores the repository's own prompts, so that editing one cannot change a run under way. */
export async function freezeTemplates(
  world: World,
  root: string,
): Promise<Record<string, BlobHash>> {
  const dir = join(root, ".drover", "prompts");
  const names = (await readdir(dir).catch(() => [])).filter((name) => name.endsWith(".md"));
  const frozen: Record<string, BlobHash> = {};
  for (const name of names) {
    const file = join(dir, name);
    const shipped = await readText(join(world.promptsDir, name));
    if (shipped === null) {
      const known = (await readdir(world.promptsDir)).join(", ");
      throw new InputError(
        "invalid_prompt",
        `${file} replaces no prompt. Name it one of ${known}.`,
      );
    }
    const text = ((await readText(file)) ?? "").replace(/\r\n?/g, "\n");
    const offered = placeholders(shipped);
    const unknown = placeholders(text).find((used) => !offered.includes(used));
    if (unknown) {
      const message = `${file} uses {{${unknown}}}, which that prompt is not given. It may use: ${offered.join(", ") || "nothing"}.`;
      throw new InputError("invalid_prompt", message);
    }
    frozen[name.replace(/\.md$/, "")] = await world.blobs.put(text);
  }
  return frozen;
}

function placeholders(template: string): string[] {
  return [...new Set([...template.matchAll(PLACEHOLDER)].flatMap(([, name]) => name ?? []))];
}
