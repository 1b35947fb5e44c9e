import type { LanguageModel, ModelMessage } from "ai";
import type { Job } from "./protocol.ts";

type Options = NonNullable<ModelMessage["providerOptions"]>;

/** How one protocol is asked for a model, an effort and prompt caching. */
export interface Endpoint {
  readonly model: LanguageModel;
  readonly options: Options;
  /** Marks a message as the end of a prefix to cache, where the API wants to be told. */
  readonly cacheMark?: Options;
}

/** Loads only the library that this protocol needs. */
export async function endpointFor(
  { api, key, effort, session, equipment: { fast } }: Job,
  name: string,
): Promise<Endpoint> {
  const access = { baseURL: api.baseUrl ?? undefined, apiKey: key ?? undefined };
  const reasoning = effort ? { reasoningEffort: effort } : undefined;
  switch (api.protocol) {
    case "anthropic": {
      const { createAnthropic } = await import("@ai-sdk/anthropic");
      return {
        model: createAnthropic(access)(name),
        options: { anthropic: { ...(effort && { effort }), ...(fast && { speed: "fast" }) } },
        cacheMark: { anthropic: { cacheControl: { type: "ephemeral" } } },
      };
    }
    case "openai": {
      const { createOpenAI } = await import("@ai-sdk/openai");
      // With nothing stored at the vendor, the conversation on disk is all that a resume needs.
      const own = { store: false, promptCacheKey: session.id, strictJsonSchema: false };
      return {
        model: createOpenAI(access).responses(name),
        options: { openai: { ...own, ...reasoning, ...(fast && { serviceTier: "priority" }) } },
      };
    }
    case "openai-compatible": {
      const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
      const settings = {
        ...access,
        baseURL: api.baseUrl ?? "",
        name: "endpoint",
        includeUsage: true,
      };
      return {
        model: createOpenAICompatible(settings)(name),
        options: { endpoint: { ...reasoning } },
      };
    }
  }
}
