import { Git } from "../../effects/git/git.ts";
import { type Location, requireRepository } from "../../effects/git/repository.ts";
import { InputError } from "../../kernel/errors.ts";
import { clip } from "../../kernel/text.ts";
import { changeMachine } from "../../machines/change/machine.ts";
import { STAGES, type Stage } from "../../machines/change/stages.ts";
import type { ChangeParams, Lane, Reloadable } from "../../machines/change/state.ts";
import { type AgentFlags, resolveAgents, sandboxGaps } from "../agents.ts";
import type { App } from "../app.ts";
import { loadConfig } from "../config/load.ts";
import type { Config } from "../config/schema.ts";
import { furnishingOf, newId, newSite, requireBase, requireEngine } from "../site.ts";
import { freezeTemplates } from "../templates.ts";
import { resolveToolchain } from "../toolchain/resolve.ts";

const MAX_REQUEST_BYTES = 5 * 1024 * 1024;

export interface ChangeRequest extends AgentFlags {
  readonly text: string;
  readonly check?: string | undefined;
  readonly setup?: string | undefined;
  readonly base?: string | undefined;
  readonly includeDirty?: boolean | undefined;
  readonly lane?: Lane | undefined;
  readonly force?: boolean | undefined;
  readonly reviewIntake?: boolean | undefined;
  readonly until?: Stage | undefined;
}

/** Checks all that can be checked, freezes the config and stores the run. Nothing runs yet. */
export async function startChange(
  app: App,
  request: ChangeRequest,
  givenConfig?: Config,
): Promise<{ id: string; params: ChangeParams }> {
  const { env, home, world } = app;
  requireText(request.text);
  const location = await requireRepository(app.cwd, env);
  const { root } = location;
  await requireBase(Git.at(root, env), request.base);
  const config = givenConfig ?? (await loadConfig(env, root));
  requireEngine(config);
  const agents = resolveAgents({ config, env, root, flags: request });
  const id = newId();
  const params: ChangeParams = {
    title: clip(request.text, 80),
    request: await world.blobs.put(request.text),
    site: newSite(home, location, { id, title: request.text }),
    ...reloadable(location, config),
    base: { ref: request.base ?? null, includeDirty: request.includeDirty ?? false },
    agents,
    sandboxGaps: sandboxGaps(Object.values(agents), env),
    templates: await freezeTemplates(world, root),
    lane: request.lane ?? null,
    reviewIntake: request.reviewIntake ?? false,
    hydrate: config.pipeline.hydrate ?? null,
    settings: {
      ...resolveToolchain(location, config, request),
      force: request.force ?? false,
      until: request.until ?? null,
      sandboxFallback: config.sandbox_fallback ?? null,
    },
  };
  await app.engine.start({ id, kind: changeMachine.kind, params });
  return { id, params };
}

function requireText(text: string): void {
  if (text.trim() === "") {
    const message =
      'The request is empty. Say what to change: drover do "add a --json flag to ls".';
    throw new InputError("empty_request", message);
  }
  if (text.includes("\0") || Buffer.byteLength(text) > MAX_REQUEST_BYTES) {
    const message =
      "The request must be text of at most 5 MB. Put anything larger in a file of the repository, and name that.";
    throw new InputError("invalid_request", message);
  }
}

export function reloadable(location: Location, config: Config): Reloadable {
  return {
    furnishing: furnishingOf(location, config),
    hooks: hooks(config),
    limits: limits(config),
  };
}

function hooks({ stage_hooks, timeouts }: Config): ChangeParams["hooks"] {
  const entries = STAGES.flatMap((stage) =>
    Object.entries(stage_hooks?.[stage] ?? {}).map(([when, command]) => [
      `${stage}.${when}`,
      { command, dir: "", timeoutMs: timeouts.hook },
    ]),
  );
  return Object.fromEntries(entries);
}

function limits({ pipeline, agent, timeouts }: Config): ChangeParams["limits"] {
  return {
    lightMaxTasks: pipeline.light_max_tasks,
    maxCycles: pipeline.max_cycles,
    maxRepairs: pipeline.max_repairs,
    maxAttempts: agent.max_attempts,
    maxAgents: agent.max_concurrent,
    retryDelayMs: agent.retry_delay,
    turnTimeoutMs: timeouts.turn,
    commitTimeoutMs: timeouts.commit,
  };
}
