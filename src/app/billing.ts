import { DRIVERS } from "../adapters/agents/drivers.ts";
import { InputError } from "../kernel/errors.ts";
import type { DriverName } from "../steps/agent.ts";
import type { Provider } from "./config/schema.ts";

const KEY_OF: Readonly<Partial<Record<DriverName, string>>> = {
  claude: "ANTHROPIC_API_KEY",
  codex: "CODEX_API_KEY",
};

export interface Billing {
  /** The variables that the agent must not see, because it would bill them. */
  readonly withheld: readonly string[];
  /** Who pays, in words, given how the agent will then sign in. Null if Drover cannot know. */
  describe(credential: string): string | null;
}

/** Someone who has both a subscription and a key is on the subscription, unless they say otherwise. */
export function billingOf(
  provider: string,
  driver: DriverName,
  entry: Provider | undefined,
  userEnv: NodeJS.ProcessEnv,
): Billing {
  const env = { ...userEnv, ...entry?.env };
  const key = KEY_OF[driver];
  const login = DRIVERS[driver].login?.(env) ?? null;
  const setting = `providers.${provider}.billing`;
  if (entry?.billing && !key) {
    throw new InputError("invalid_config", `${setting} is for Claude Code and Codex. Remove it.`);
  }
  if (entry?.billing === "key" && key && !env[key]) {
    throw new InputError(
      "key_missing",
      `${setting} is key, but ${key} is not set. Export it, or set that to subscription.`,
    );
  }
  const namesKey =
    key !== undefined && (entry?.env?.[key] !== undefined || entry?.pass_env?.includes(key));
  const subscribes = entry?.billing
    ? entry.billing === "subscription"
    : login !== null && !namesKey;
  return {
    withheld: subscribes && key ? [key] : [],
    describe(credential) {
      if (["own", "keyless"].includes(credential)) return null;
      if (/^CLAUDE_CODE_USE_/.test(credential)) return `your cloud account, by ${credential}`;
      if (!/^(login|CLAUDE_CODE_OAUTH_TOKEN)$/.test(credential)) {
        return `the key in ${credential}, by the token${login ? ", and not your subscription" : ""}`;
      }
      const whose = login
        ? `your ${provider} subscription${login.who ? ` (${login.who})` : ""}`
        : `whatever ${provider} is signed in to`;
      return key && env[key]
        ? `${whose}; ${key} is withheld (\`${setting}: key\` would bill it)`
        : whose;
    },
  };
}
