import { createReadStream } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { codexHome } from "./codex-home.ts";
import { JsonLines } from "./json-lines.ts";

export const totalsSchema = z.object({
  input_tokens: z.number(),
  cached_input_tokens: z.number().default(0),
  output_tokens: z.number(),
});

export type Totals = z.infer<typeof totalsSchema>;

const lineSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("turn_context"), payload: z.object({ model: z.string() }) }),
  z.object({
    type: z.literal("event_msg"),
    payload: z.object({ info: z.object({ total_token_usage: totalsSchema }) }),
  }),
]);

interface Rollout {
  model: string | null;
  totals: Totals | null;
}

/** Codex's stream names no model, and no usage for a turn that failed. Its session file has both. */
export async function readRollout(env: NodeJS.ProcessEnv, thread: string): Promise<Rollout> {
  const rollout: Rollout = { model: null, totals: null };
  const lines = new JsonLines(lineSchema, (line) => {
    if (line.type === "turn_context") rollout.model = line.payload.model;
    else rollout.totals = line.payload.info.total_token_usage;
  });
  const path = await find(join(codexHome(env), "sessions"), `${thread}.jsonl`);
  if (path) for await (const text of createReadStream(path, "utf8")) lines.add(text as string);
  return rollout;
}

/** Sessions are filed by year, month and day, so the newest folders are tried first. */
async function find(dir: string, ending: string): Promise<string | null> {
  const entries = await readdir(dir, { withFileTypes: true }).catch(() => []);
  for (const entry of entries.sort((a, b) => b.name.localeCompare(a.name))) {
    const path = join(dir, entry.name);
    if (entry.name.endsWith(ending)) return path;
    const found = entry.isDirectory() ? await find(path, ending) : null;
    if (found) return found;
  }
  return null;
}
