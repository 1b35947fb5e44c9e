import { existsSync, realpathSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { basename, join } from "node:path";
import { unpairedMark } from "../adapters/agents/prompt.ts";
import { readText } from "../adapters/files/durable.ts";
import { entriesIn, readUserText } from "../adapters/files/user-files.ts";
import type { World } from "../adapters/files/world.ts";
import { InputError } from "../kernel/errors.ts";
import type { BlobHash } from "../steps/context/prompt.ts";
import { type Request, requestOf, requireTrust } from "./trust/approvals.ts";
import { privateReads } from "./trust/reads.ts";

/** Stores the repository's own prompts, so that editing one cannot change a run under way. */
export async function freezeTemplates(
  world: World,
  root: string,
): Promise<Record<string, BlobHash>> {
  await requireTrust(world.env, await promptRequests(world.env, root), { repo: root });
  const frozen: Record<string, BlobHash> = {};
  for (const file of promptsIn(root)) {
    const name = basename(file);
    const shipped = await readText(join(world.promptsDir, name));
    if (shipped === null) {
      const known = (await readdir(world.promptsDir)).join(", ");
      throw new InputError(
        "invalid_prompt",
        `${file} replaces no prompt. Name it one of ${known}.`,
      );
    }
    const text = (readUserText(file) ?? "").replace(/\r\n?/g, "\n");
    const offered = placeholders(shipped);
    const unknown = placeholders(text).find((used) => !offered.includes(used));
    if (unknown) {
      const message = `${file} uses {{${unknown}}}, which that prompt is not given. It may use: ${offered.join(", ") || "nothing"}.`;
      throw new InputError("invalid_prompt", message);
    }
    const mark = unpairedMark(text);
    if (mark) {
      const message = `${file} has ${mark}, which is not one of a pair. Write {{#name}} or {{^name}}, and later {{/name}}, with no spaces.`;
      throw new InputError("invalid_prompt", message);
    }
    frozen[name.replace(/\.md$/, "")] = await world.blobs.put(text);
  }
  return frozen;
}

/** A prompt that is a link would put the file that it leads to before a model. */
export async function promptRequests(env: NodeJS.ProcessEnv, root: string): Promise<Request[]> {
  const dir = promptsDir(root);
  const links = promptsIn(root).filter((file) => existsSync(file) && realpathSync(file) !== file);
  return requestOf(dir, await privateReads(env, dir, links));
}

const promptsDir = (root: string): string => join(root, ".drover", "prompts");

function promptsIn(root: string): string[] {
  const dir = promptsDir(root);
  // One that is misnamed in these ways was meant as a prompt, so it is refused and not passed over.
  return entriesIn(dir).flatMap(({ name }) => (/\.md(\.txt)?$/i.test(name) ? join(dir, name) : []));
}

function placeholders(template: string): string[] {
  const used = template.matchAll(/\{\{[#^]?\s*(\w+)\s*\}\}/g);
  return [...new Set([...used].flatMap(([, name]) => name ?? []))];
}
