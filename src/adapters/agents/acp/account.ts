import { z } from "zod";
import { NO_USAGE, roundUsd } from "../../../steps/usage.ts";
import type { Turn } from "../driver.ts";
import type { Account } from "./quirks.ts";

const tokens = z
  .number()
  .nullish()
  .transform((amount) => amount ?? 0);

const responseSchema = z.object({
  usage: z.object({
    inputTokens: z.number(),
    outputTokens: z.number(),
    cachedReadTokens: tokens,
    cachedWriteTokens: tokens,
  }),
});

/** The protocol's own account: tokens cover the turn, and cost the whole session. Either may be missing. */
export function protocolAccount(
  { session }: Turn,
  told: { response: unknown; sessionCostUsd: number | null; model: string | null },
): Account {
  const { response, sessionCostUsd: total, model } = told;
  const usage = responseSchema.safeParse(response).data?.usage;
  if (!usage && total === null) return { usage: null, model, carry: session?.carry ?? {} };
  const before = Number(session?.carry.costUsd ?? 0);
  return {
    model,
    usage: {
      ...NO_USAGE,
      ...(usage && {
        inputTokens: usage.inputTokens + usage.cachedWriteTokens,
        cachedTokens: usage.cachedReadTokens,
        outputTokens: usage.outputTokens,
      }),
      costUsd: total === null ? null : roundUsd(total >= before ? total - before : total),
    },
    carry: { costUsd: total ?? before },
  };
}
