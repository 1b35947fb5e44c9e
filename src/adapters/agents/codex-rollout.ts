import { createReadStream } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import type { Quota } from "../../steps/limits.ts";
import { codexHome } from "./codex-home.ts";
import { JsonLines } from "./json-lines.ts";

export const totalsSchema = z.object({
  input_tokens: z.number(),
  cached_input_tokens: z.number().default(0),
  output_tokens: z.number(),
});

export type Totals = z.infer<typeof totalsSchema>;

const windowSchema = z
  .object({ used_percent: z.number(), window_minutes: z.number(), resets_at: z.number() })
  .nullable()
  .catch(null);

const limitsSchema = z.object({
  limit_id: z.string().nullish(),
  primary: windowSchema,
  secondary: windowSchema,
});

const lineSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("turn_context"), payload: z.object({ model: z.string() }) }),
  z.object({
    type: z.literal("event_msg"),
    timestamp: z.string().catch(""),
    payload: z.object({
      info: z.object({ total_token_usage: totalsSchema }),
      rate_limits: limitsSchema.nullable().catch(null),
    }),
  }),
]);

interface Rollout {
  model: string | null;
  totals: Totals | null;
  /** The latest figure for each limit. */
  readonly quotas: Map<string, Quota>;
}

/** Codex's stream names no model, no quota, and no usage for a turn that failed. Its session file has them. */
export async function readRollout(env: NodeJS.ProcessEnv, thread: string): Promise<Rollout> {
  const rollout: Rollout = { model: null, totals: null, quotas: new Map() };
  const lines = new JsonLines(lineSchema, (line) => {
    if (line.type === "turn_context") rollout.model = line.payload.model;
    else {
      const { info, rate_limits } = line.payload;
      rollout.totals = info.total_token_usage;
      for (const quota of rate_limits ? quotasIn(rate_limits, Date.parse(line.timestamp)) : [])
        rollout.quotas.set(quota.limit, quota);
    }
  });
  const path = await find(join(codexHome(env), "sessions"), `${thread}.jsonl`);
  if (path) for await (const text of createReadStream(path, "utf8")) lines.add(text as string);
  return rollout;
}

function quotasIn(limits: z.infer<typeof limitsSchema>, toldAt: number): Quota[] {
  const { limit_id: id, primary, secondary } = limits;
  return [primary, secondary].flatMap((window) => {
    if (!window?.window_minutes) return [];
    const hours = Number((window.window_minutes / 60).toFixed(2));
    const span = hours % 24 === 0 ? `${hours / 24}-day` : `${hours}-hour`;
    const limit = !id || id === "codex" ? span : `${span} ${id}`;
    return { limit, percent: window.used_percent, resetsAt: window.resets_at * 1000, toldAt };
  });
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
