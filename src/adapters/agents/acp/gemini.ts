import { z } from "zod";
import { otherFolders } from "../start-folder.ts";
import type { Quirks } from "./quirks.ts";

const responseSchema = z.object({
  usage: z.object({
    inputTokens: z.number(),
    outputTokens: z.number(),
    cachedReadTokens: z.number().default(0),
    thoughtTokens: z.number().default(0),
  }),
  _meta: z.object({ quota: z.object({ model_usage: z.array(z.object({ model: z.string() })) }) }),
});

export const gemini: Quirks = {
  // Every worktree is a new folder, which it would not trust. The mode makes it ask Drover.
  args: (turn) => [
    "--skip-trust",
    ...["--approval-mode", "default"],
    ...otherFolders(turn).flatMap((folder) => ["--include-directories", folder]),
  ],

  /** It counts cached tokens as input too, and leaves thinking out of its output. */
  async account(_turn, _sessionId, response) {
    const { data } = responseSchema.safeParse(response);
    if (!data) return {};
    const { inputTokens, cachedReadTokens, outputTokens, thoughtTokens } = data.usage;
    return {
      model: data._meta.quota.model_usage.at(-1)?.model ?? null,
      usage: {
        inputTokens: inputTokens - cachedReadTokens,
        cachedTokens: cachedReadTokens,
        outputTokens: outputTokens + thoughtTokens,
        costUsd: null,
      },
    };
  },
};
