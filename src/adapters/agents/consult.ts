import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { EffectContext } from "../../kernel/effect.ts";
import { DroverError } from "../../kernel/errors.ts";
import type { Agent, TurnSpec } from "../../steps/agent.ts";
import type { Text } from "../../steps/context/prompt.ts";
import type { World } from "../files/world.ts";
import { Git } from "../git/git.ts";
import { whenAdmitted } from "./admission.ts";
import { converse } from "./converse.ts";
import { agentEnv } from "./environment.ts";
import { renderPrompt } from "./prompt.ts";

const TIMEOUT_MS = 5 * 60_000;

const NO_LIMIT = Number.MAX_SAFE_INTEGER;

export interface Consultation {
  readonly agent: Agent;
  readonly template: string;
  readonly values: Readonly<Record<string, string>>;
}

/** One turn that is only asked for its opinion: in an empty folder, with no tools and no retry. */
export async function consult(
  world: World,
  asked: Consultation,
  context: EffectContext,
): Promise<string> {
  const { pane, terms, ...chosen } = asked.agent;
  if (pane && chosen.driver === "command")
    throw new DroverError(
      "no_judge",
      `${chosen.provider} runs only in a pane, and so cannot judge`,
    );
  // Whoever asks never ends, so only the day's budget can apply.
  const run = { usd: NO_LIMIT, tokens: NO_LIMIT, turns: NO_LIMIT, timeMs: NO_LIMIT };
  const agent: Agent = {
    ...{ ...chosen, permissions: "allowlist", allow: [], equipment: { tools: [] } },
    ...(terms && { terms: { ...terms, budget: { ...terms.budget, run } } }),
  };
  const cwd = await mkdtemp(join(tmpdir(), "drover-judge-"));
  try {
    const git = Git.at(cwd, world.env);
    // Codex works only in a repository.
    await git.run(["init", "--quiet", "--template="]);
    const workspace = { documentsDir: cwd };
    const spec: TurnSpec = {
      agent,
      step: "operator",
      session: null,
      timeoutMs: TIMEOUT_MS,
      workspace,
    };
    const sources = { world, call: { templates: {}, workspace }, git };
    const render = (text: Text): Promise<string> => renderPrompt(text, sources);
    const prompt = await render({ template: asked.template, values: asked.values });
    const result = await whenAdmitted(world, spec, context, (pass) =>
      converse(world, spec, context, {
        ...{
          cwd,
          top: cwd,
          prompt,
          pass,
          env: agentEnv(agent, world.env),
          confinement: async () => null,
          checkout: null,
        },
        render,
      }),
    );
    if ("deferred" in result) throw DroverError.from(result.deferred);
    if (result.reason) throw DroverError.from(result.reason);
    return result.reply ? await world.blobs.get(result.reply) : "";
  } finally {
    await rm(cwd, { recursive: true, force: true });
  }
}
