import { join } from "node:path";
import { Git } from "../../adapters/git/git.ts";
import { requireRepository } from "../../adapters/git/repository.ts";
import { describeCommand } from "../../adapters/proof/trial.ts";
import { sandboxGaps } from "../../app/agents.ts";
import type { App } from "../../app/app.ts";
import { loadConfig } from "../../app/config/load.ts";
import type { Config } from "../../app/config/schema.ts";
import { chooseShipping, type PushFlags, watchingOf } from "../../app/shipping.ts";
import { checkoutSetupOf, newId, newSite, requireBase } from "../../app/site.ts";
import { freezeTemplates } from "../../app/templates.ts";
import { requireFitting } from "../../app/text-limit.ts";
import { checkTerms, resolveToolchain } from "../../app/toolchain/resolve.ts";
import { requireAgentTrust } from "../../app/trust/agent-files.ts";
import { requireTrust } from "../../app/trust/approvals.ts";
import { InputError, type ReasonCode } from "../../kernel/errors.ts";
import { remedy } from "../../kernel/remedy.ts";
import { clip } from "../../kernel/text.ts";
import type { Text } from "../../steps/context/prompt.ts";
import { baseRemote } from "../../steps/forge.ts";
import { limitsOf } from "../change/limits.ts";
import { resolveNodeAgent, type TierFlags } from "./agents.ts";
import { declare, type LoadedLoop, loadLoop, requireDefinition } from "./load.ts";
import type { Definition } from "./machine/definition.ts";
import { loopMachine } from "./machine/machine.ts";
import type { LoopParams } from "./machine/state.ts";

export interface LoopFlags extends TierFlags, PushFlags {
  readonly id?: string | undefined;
  readonly verify?: readonly string[] | undefined;
  readonly rounds?: string | undefined;
  readonly cold?: boolean | undefined;
  readonly check?: string | undefined;
  readonly setup?: string | undefined;
  readonly base?: string | undefined;
  readonly includeDirty?: boolean | undefined;
}

export interface Declared {
  readonly definition: Definition;
  readonly warnings: LoadedLoop["diagnostics"];
  /** Its commands were typed, and so run in the folder where that was done. */
  readonly typed: boolean;
}

/** With `--verify` the words are a goal, and without it they name a loop file. */
export async function declared(
  app: App,
  words: string,
  { verify = [] }: LoopFlags,
): Promise<Declared> {
  const isFile = /\.ya?ml$/i.test(words) && !words.includes("\n");
  if (verify.length === 0 && isFile) {
    const loop = await loadLoop(app, words);
    const definition = requireDefinition(loop);
    await requireTrust(app.env, loop.requests, { repo: app.cwd, path: words });
    return { definition, warnings: loop.diagnostics, typed: false };
  }
  if (verify.length === 0 || (isFile && !/\s/.test(words))) {
    const message =
      'Give a goal with a command that passes once it is met, such as "raise coverage to 90%" with "npm run coverage", or else a loop file alone.';
    throw new InputError("usage", message, {
      remedies: [remedy("Start a loop", "start_loop", {})],
    });
  }
  requireFitting(words, "The goal");
  const rows = Object.fromEntries(
    verify.map((command, at) => [`verify${at > 0 ? `-${at + 1}` : ""}`, command]),
  );
  const { definition, problems } = declare({ goal: words, rows }, { root: app.cwd, dir: app.cwd });
  if (definition) return { definition, warnings: [], typed: true };
  throw new InputError(
    "usage",
    problems
      .map(({ message }) =>
        message.replace(/^rows\.\S+/, "The command that verifies it").replace(/^goal/, "The goal"),
      )
      .join("\n"),
  );
}

/** Checks all that can be checked, freezes the config and stores the run. Nothing runs yet. */
export async function startLoop(
  app: App,
  { definition, warnings, typed }: Declared,
  flags: LoopFlags,
  givenConfig?: Config,
): Promise<{ id: string; params: LoopParams }> {
  const { env, home, world } = app;
  const rounds = roundsOf(flags.rounds) ?? definition.limits.rounds;
  const location = await requireRepository(app.cwd, env);
  const { root } = location;
  await requireBase(Git.at(root, env), flags.base);
  const config = givenConfig ?? (await loadConfig(env, root));
  const agents = Object.entries(definition.nodes).map(
    ([name, node]) => [name, resolveNodeAgent(node, { config, env, root }, flags)] as const,
  );
  await requireAgentTrust(
    env,
    root,
    agents.map(([, agent]) => agent),
  );
  const { checks, setup } = resolveToolchain(location, config, flags);
  const shipping = await chooseShipping(app, location, config, flags);
  const stored = async (text: Text): Promise<Text> =>
    typeof text === "string" && text !== "" ? { blob: await world.blobs.put(text) } : text;
  const nodes = await Promise.all(
    Object.entries(definition.nodes).map(
      async ([name, node]) => [name, { ...node, prompt: await stored(node.prompt) }] as const,
    ),
  );
  const id = flags.id ?? newId();
  const params: LoopParams = {
    title: clip(definition.goal, 80),
    request: await world.blobs.put(definition.goal),
    definition: {
      ...definition,
      rows: definition.rows.map((row) => ({
        ...row,
        verify: typedIn(typed ? location.dir : "", row.verify),
      })),
      nodes: Object.fromEntries(nodes),
      ambient: await Promise.all(definition.ambient.map(stored)),
      limits: { ...definition.limits, rounds },
    },
    site: {
      ...newSite(home, location, { id, title: definition.goal }),
      furnishing: { ...checkoutSetupOf(location, config), setup },
    },
    filesDir: join(home.runDir(id), "edges"),
    base: {
      ref: flags.base ?? null,
      includeDirty: flags.includeDirty ?? false,
      ...baseRemote(shipping.forge),
    },
    shipping,
    watching: watchingOf(config),
    limits: limitsOf(config),
    agents: Object.fromEntries(agents),
    sandboxGaps: sandboxGaps(
      agents.map(([, it]) => it),
      env,
    ),
    sandboxFallback: config.sandbox_fallback ?? null,
    templates: await freezeTemplates(world, root),
    checks,
    checkTerms: { ...checkTerms(config), dir: "", onlyIfTouched: false, isGoal: true },
    cold: flags.cold ?? false,
    notes: [
      ...warnings.map(({ rule, message }) => ({ code: rule as ReasonCode, message })),
      ...(shipping.withheld ? [shipping.withheld] : []),
    ],
  };
  await app.engine.start({ id, kind: loopMachine.kind, params });
  return { id, params };
}

/** Rows run from the top of the repository, and a typed command is meant for the folder where it was typed. */
export function typedIn(dir: string, command: string): string {
  return dir === "" ? command : describeCommand({ command, dir, timeoutMs: 0 });
}

function roundsOf(text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw new InputError(
    "usage",
    `The number of rounds must be a whole number of 1 or more, not "${text}".`,
  );
}
