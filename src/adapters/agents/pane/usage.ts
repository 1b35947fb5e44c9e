import { z } from "zod";
import { NO_USAGE, type Usage } from "../../../steps/usage.ts";
import { readText } from "../../files/durable.ts";
import { addUsage, usageSchema } from "../claude.ts";
import { usageSince } from "../codex.ts";
import { readRollout } from "../codex-rollout.ts";
import type { Conclusion, Turn } from "../driver.ts";
import { JsonLines } from "../json-lines.ts";
import type { HookEvent } from "./worker.ts";

const lineSchema = z.object({
  type: z.literal("assistant"),
  message: z.object({ id: z.string(), model: z.string(), usage: usageSchema }),
});

type Spent = Pick<Conclusion, "usage" | "model" | "carry">;

/** A terminal UI prints no figures, so they are read from its own record of the conversation. */
export async function spentIn(
  { agent, env, session }: Turn,
  event: HookEvent | undefined,
): Promise<Spent> {
  const carry = session?.carry ?? {};
  if (!event?.session_id) return { usage: null, model: null, carry };
  if (agent.driver === "codex") {
    const { totals, model } = await readRollout(env, event.session_id);
    const usage = totals && usageSince(totals, session);
    return { usage, model, carry: { ...carry, ...totals, ...(model && { model }) } };
  }
  // A message is written once for each of its blocks.
  const messages = new Map<string, z.infer<typeof lineSchema>["message"]>();
  const lines = new JsonLines(lineSchema, ({ message }) => messages.set(message.id, message));
  lines.add((await readText(event.transcript_path ?? "")) ?? "");
  const own = [...messages.values()].slice(Number(carry.messages ?? 0));
  return {
    usage: own.reduce<Usage>((sum, { usage }) => addUsage(sum, usage), NO_USAGE),
    model: own.findLast(({ model }) => model !== "<synthetic>")?.model ?? null,
    carry: { ...carry, messages: messages.size },
  };
}
