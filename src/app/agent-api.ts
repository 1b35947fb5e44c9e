import { VENDOR_KEYS } from "../adapters/agents/api/driver.ts";
import { which } from "../adapters/process/which.ts";
import { InputError } from "../kernel/errors.ts";
import { type Remedy, remedy } from "../kernel/remedy.ts";
import type { Api } from "../steps/agent.ts";
import type { McpServer } from "../steps/tool-settings.ts";
import type { Provider } from "./config/schema.ts";

const DEFAULT_CONTEXT_WINDOW = 128_000;

/** Fills in a provider's `api` settings, and refuses those that could not work. */
export function resolveApi(
  name: string,
  provider: Provider,
  model: string | null,
  { env, root }: { readonly env: NodeJS.ProcessEnv; readonly root: string },
): Api {
  const invalid = (problem: string, ...remedies: Remedy[]): InputError =>
    new InputError("invalid_config", `providers.${name}.${problem}`, { remedies });
  const { api } = provider;
  if (!api?.protocol) {
    throw invalid("api.protocol is not set. Set it to anthropic, openai or openai-compatible.");
  }
  if (provider.command) throw invalid("command means nothing to the api driver. Remove it.");
  if (!model)
    throw invalid(
      "model is not set, and an API has no default. Set it, or name one for this run.",
      remedy("Name a model", "repeat_with", { model: null }),
    );
  if (api.protocol === "openai-compatible" && !api.base_url) {
    throw invalid(
      "api.base_url is not set. Set it to the endpoint, such as http://localhost:11434/v1.",
    );
  }
  const keyEnv = api.key_env ?? VENDOR_KEYS[api.protocol] ?? null;
  if (keyEnv && provider.env?.[keyEnv] !== undefined) {
    throw invalid(
      `env holds ${keyEnv}, which would be stored in the journal. Export it in your shell instead.`,
    );
  }

  const servers = Object.entries(api.mcp ?? {}).map(
    ([server, { command, url }]): [string, McpServer] => {
      if (url) return [server, { url }];
      const [program = "", ...args] = command ?? [];
      const path = which(program, env, root);
      if (path) return [server, { command: [path, ...args] }];
      throw invalid(
        `api.mcp.${server} runs ${program}, which was not found. Install it, or correct the command.`,
      );
    },
  );
  return {
    protocol: api.protocol,
    baseUrl: api.base_url ?? null,
    keyEnv,
    fallbackModels: api.fallback_models ?? [],
    contextWindow: api.context_window ?? DEFAULT_CONTEXT_WINDOW,
    mcp: Object.fromEntries(servers),
  };
}
