import { randomInt } from "node:crypto";
import { posix } from "node:path";
import { Git } from "../../effects/git/git.ts";
import { type Location, requireRepository } from "../../effects/git/repository.ts";
import { InputError } from "../../kernel/errors.ts";
import { clip } from "../../kernel/text.ts";
import { changeMachine } from "../../machines/change/machine.ts";
import { STAGES, type Stage } from "../../machines/change/stages.ts";
import type { ChangeParams, Lane } from "../../machines/change/state.ts";
import { type AgentFlags, resolveAgents, sandboxGaps } from "../agents.ts";
import type { App } from "../app.ts";
import { loadConfig } from "../config/load.ts";
import type { Config } from "../config/schema.ts";
import { resolveToolchain } from "../toolchain/resolve.ts";
import { freezeTemplates } from "./templates.ts";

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
  const { root, gitDir } = location;
  await requireBase(Git.at(root, env), request.base);
  const config = givenConfig ?? (await loadConfig(env, root));
  if (config.engine !== "embedded") {
    const message = `This Drover has only the embedded engine. Remove \`engine: ${config.engine}\` from the config.`;
    throw new InputError("engine_unavailable", message);
  }
  const agents = resolveAgents({ config, env, root, flags: request });
  const id = newId();
  const params: ChangeParams = {
    title: clip(request.text, 80),
    request: await world.blobs.put(request.text),
    site: {
      repo: { root, gitDir },
      branch: `drover/${slug(request.text)}-${id}`,
      worktree: home.worktree(id),
      documentsDir: home.documentsDir(id),
    },
    copy: copyPatterns(location, config),
    base: { ref: request.base ?? null, includeDirty: request.includeDirty ?? false },
    agents,
    sandboxGaps: sandboxGaps(Object.values(agents), env),
    templates: await freezeTemplates(world, root),
    hooks: hooks(config),
    lane: request.lane ?? null,
    reviewIntake: request.reviewIntake ?? false,
    hydrate: config.pipeline.hydrate ?? null,
    limits: limits(config),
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

async function requireBase(git: Git, ref: string | undefined): Promise<void> {
  if ((await git.commitOf("HEAD")) === null) {
    const message = `${git.cwd} has no commits yet. Make a first one: git add -A && git commit -m "Start".`;
    throw new InputError("no_commits", message);
  }
  if (ref === undefined || (await git.commitOf(ref))) return;
  // A remote's branch may be one that has not been fetched yet.
  for (const remote of (await git.run(["remote"])).split("\n").filter(Boolean)) {
    if (ref.startsWith(`${remote}/`) || (await git.commitOf(`refs/remotes/${remote}/${ref}`)))
      return;
  }
  const message = `--base ${ref} is no branch, tag or commit here. \`git branch --all\` lists the branches.`;
  throw new InputError("unknown_base", message);
}

/** It starts with a letter, so that nothing takes it for a number, and has no look-alikes. */
function newId(): string {
  const letters = "abcdefghjkmnpqrstvwxyz";
  const pick = (from: string): string => from.charAt(randomInt(from.length));
  return pick(letters) + Array.from({ length: 7 }, () => pick(`${letters}23456789`)).join("");
}

function slug(text: string): string {
  const plain = text.slice(0, 200).normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const words = (plain.match(/[a-z0-9]+/g) ?? []).filter((word) => !/^(a|an|the)$/.test(word));
  return words.slice(0, 4).join("-").slice(0, 32).replace(/-$/, "") || "change";
}

/** A pattern with no folder in it also applies where the command was given, as in a monorepo. */
function copyPatterns({ dir }: Location, { worktree }: Config): string[] {
  const patterns = worktree.copy.map((pattern) => pattern.replace(/\/+$/, ""));
  const local = patterns.filter((it) => dir !== "" && !it.includes("/"));
  return [...patterns, ...local.map((pattern) => posix.join(dir, pattern))];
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
