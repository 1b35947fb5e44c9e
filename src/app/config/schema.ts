import { z } from "zod";
import { MODES } from "../../features/queue/machine/state.ts";
import { ROLES } from "../../steps/agent.ts";
import { budgetSetting, DEFAULT_BUDGET } from "./budget.ts";
import { FLEET_DEFAULTS, fleetSettings } from "./fleet.ts";
import { CHANGE_DEFAULTS, changeSettings } from "./forge.ts";
import { free, noMore, noOthers } from "./free.ts";
import { GENERATE_DEFAULTS, generateSettings } from "./generate.ts";
import { choice, loopSetting } from "./loop.ts";
import { ENGINE_DEFAULTS, engineSettings } from "./temporal.ts";
import {
  address,
  age,
  command,
  duration,
  inside,
  keyed,
  percentage,
  place,
  whole,
  word,
  words,
  yesOrNo,
} from "./values.ts";

/** A change's roles, and the one that judges for the fleet. */
const PROFILES = [...ROLES, "operator"] as const;

const tuning = { model: word.optional(), effort: word.optional() };

const mcpServer = z
  .strictObject({ command: command.optional(), url: address.optional() })
  .refine((it) => !it.command !== !it.url, "must have either `command` or `url`");

const provider = z.strictObject({
  driver: z.enum(["claude", "codex", "acp", "api", "command", "pane"]).optional(),
  command: command.optional(),
  ...tuning,
  profiles: keyed(PROFILES, z.strictObject(tuning)).optional(),
  account: word.optional(),
  billing: z.enum(["subscription", "key"]).optional(),
  allow_overage: yesOrNo.optional(),
  failover: word.optional(),
  env: z.record(z.string(), word).optional(),
  pass_env: words.optional(),
  api: z
    .strictObject({
      protocol: z.enum(["anthropic", "openai", "openai-compatible"]).optional(),
      base_url: address.optional(),
      key_env: word
        .refine(
          (name) => /^[A-Z_][A-Z\d_]*$/.test(name),
          "must name a variable in capitals, such as MY_API_KEY, and not be the key",
        )
        .optional(),
      fallback_models: words.optional(),
      context_window: whole(4000).optional(),
      mcp: z
        .record(
          z.string().regex(/^[\w-]{1,24}$/, "must be named by at most 24 letters, digits, _ or -"),
          mcpServer,
        )
        .optional(),
    })
    .optional(),
});

const MINUTE_MS = 60_000;

const price = z.number("must be dollars per million tokens").min(0);

export const configSchema = z.strictObject({
  check: free(word).optional(),
  checks: free(z.record(inside, word)).optional(),
  setup: free(word).optional(),
  proof: z
    .strictObject({
      also: free(words).optional(),
      lock: free(word).optional(),
      reports: free(z.array(inside, "must be a list, such as [build/junit/*.xml]")).optional(),
      // With too little time nothing is graded untested, and so nothing is kept from merge-auto.
      strength_budget: free(duration, (it, own = MINUTE_MS) => it >= own).optional(),
      setup_inputs: free(z.array(inside, "must be a list, such as [Gemfile.lock]")).optional(),
    })
    .optional(),
  worktree: z.strictObject({
    copy: free(z.array(inside, "must be a list, such as [.env]"), noOthers),
    pass_env: free(words, noOthers).optional(),
  }),
  agent: z.strictObject({
    session: free(word).optional(),
    workers: free(word).optional(),
    profiles: keyed(PROFILES, choice).optional(),
    max_attempts: free(whole(1)),
    max_concurrent: free(whole(1), noMore),
    retry_delay: free(duration),
  }),
  providers: z.record(z.string(), provider).optional(),
  prices: z
    .record(z.string(), z.strictObject({ input: price, output: price, cached: price.optional() }))
    .optional(),
  budget: budgetSetting,
  keep_awake: yesOrNo,
  keep_logs: age.optional(),
  permissions: free(
    z.enum(["sandboxed", "allowlist", "full"]),
    (it, own) => it === own || own === "full",
  ),
  sandbox_fallback: z.enum(["allowlist", "full"]).optional(),
  allow: free(words, noOthers).optional(),
  sandbox: z.strictObject({
    checks: free(yesOrNo, (it, own) => it || !own),
    network: free(yesOrNo, (it, own) => !it || own).optional(),
    write: free(
      z.array(place, "must be a list, such as [~/.local/share/tool]"),
      noOthers,
    ).optional(),
    hide: free(z.array(place, "must be a list, such as [~/secrets]"), (it, own) =>
      noOthers(own, it),
    ).optional(),
  }),
  ...changeSettings,
  ...generateSettings,
  loop: loopSetting,
  timeouts: z.strictObject({
    turn: free(duration),
    stall: free(duration).optional(),
    tool: free(duration),
    check: free(duration),
    setup: free(duration),
    hook: free(duration),
    commit: free(duration),
  }),
  queue: z
    .strictObject({
      mode: free(z.enum(MODES), (it, own) => it !== "merge-auto" || it === own).optional(),
      quota: free(percentage, (it, own = 100) => it <= own).optional(),
      merge_untested: free(yesOrNo, (it, own) => !it || own).optional(),
    })
    .optional(),
  ...fleetSettings,
  ...engineSettings,
});

export type Config = z.output<typeof configSchema>;

export type Provider = z.output<typeof provider>;

export const DEFAULTS = {
  worktree: { copy: [] },
  agent: { max_attempts: 3, max_concurrent: 8, retry_delay: "1s" },
  budget: DEFAULT_BUDGET,
  keep_awake: true,
  permissions: "sandboxed",
  sandbox: { checks: true },
  ...CHANGE_DEFAULTS,
  ...GENERATE_DEFAULTS,
  timeouts: { turn: "2h", tool: "1h", check: "30m", setup: "30m", hook: "30m", commit: "10m" },
  ...FLEET_DEFAULTS,
  ...ENGINE_DEFAULTS,
} satisfies z.input<typeof configSchema>;

/** The schema at each step of a path, as far as the config has such keys. */
export function schemasAlong(path: readonly PropertyKey[]): z.ZodType[] {
  const found: z.ZodType[] = [];
  let schema: z.ZodType = configSchema;
  for (const key of path) {
    if (schema instanceof z.ZodRecord) schema = schema.valueType as z.ZodType;
    else if (!(schema instanceof z.ZodObject) || !Object.hasOwn(schema.shape, key)) break;
    else schema = schema.shape[String(key)] as z.ZodType;
    if (schema instanceof z.ZodOptional) schema = schema.unwrap() as z.ZodType;
    found.push(schema);
  }
  return found;
}

/** The schema of the value at a path, or null if the config has no such key. */
export function schemaAt(path: readonly PropertyKey[]): z.ZodType | null {
  return [configSchema, ...schemasAlong(path)][path.length] ?? null;
}

/** The keys that may stand under a path. Empty for a value, and for a map of the user's names. */
export function keysAt(path: readonly PropertyKey[]): string[] {
  const schema = schemaAt(path);
  return schema instanceof z.ZodObject ? Object.keys(schema.shape) : [];
}

/** The path of every setting that has a fixed name. */
export function settingPaths(under: readonly string[] = []): string[][] {
  const keys = keysAt(under);
  return keys.length === 0 ? [[...under]] : keys.flatMap((key) => settingPaths([...under, key]));
}
