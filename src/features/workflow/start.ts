import type { Blobs } from "../../adapters/files/blobs.ts";
import { Git } from "../../adapters/git/git.ts";
import { findRepository, type Location, requireRepository } from "../../adapters/git/repository.ts";
import type { App } from "../../app/app.ts";
import { loadApprovedConfig, loadConfig } from "../../app/config/load.ts";
import type { Config } from "../../app/config/schema.ts";
import type { LoadFlags } from "../../app/kind.ts";
import { watchingOf } from "../../app/shipping.ts";
import { checkoutSetupOf, newId, newSite, requireBase } from "../../app/site.ts";
import { freezeTemplates } from "../../app/templates.ts";
import { resolveToolchain } from "../../app/toolchain/resolve.ts";
import { requireAgentTrust } from "../../app/trust/agent-files.ts";
import { requireTrust } from "../../app/trust/approvals.ts";
import { InputError, type Reason } from "../../kernel/errors.ts";
import { remedy } from "../../kernel/remedy.ts";
import { LOCAL } from "../../steps/forge.ts";
import { limitsOf } from "../change/limits.ts";
import { agentsFor } from "./agents.ts";
import { WAIVE } from "./dot/diagnostics.ts";
import { allNodes, type Graph, type Node } from "./dot/graph.ts";
import type { Loaded } from "./handlers/load.ts";
import { InvalidWorkflow, requireGraph } from "./load.ts";
import { workflowMachine } from "./machine/machine.ts";
import type { WorkflowParams } from "./machine/state.ts";
import { NO_SETTINGS } from "./machine/state.ts";
import { searchesOf } from "./machine/values.ts";
import { workflowRequests } from "./requests.ts";
import { requireVariables, shortfalls } from "./shortfalls.ts";

const MAX_INLINE_PROMPT_CHARS = 500;

export interface WorkflowRequest extends LoadFlags {
  readonly agent?: string | undefined;
  readonly check?: string | undefined;
  readonly setup?: string | undefined;
  readonly base?: string | undefined;
  readonly includeDirty?: boolean | undefined;
  readonly dryRun?: boolean | undefined;
  readonly autoApprove?: boolean | undefined;
  readonly ignoreUnsupported?: boolean | undefined;
  /** For a start that must happen once, however often it is asked for. */
  readonly id?: string | undefined;
}

/** Freezes a loaded workflow with its config, and stores the run. Nothing runs yet. */
export async function startWorkflow(
  app: App,
  loaded: Loaded,
  request: WorkflowRequest,
  givenConfig?: Config,
): Promise<string> {
  const graph = requireGraph(loaded);
  const { settings } = loaded;
  const isDry = request.dryRun || settings.dryRun;
  const skipped = isDry ? [] : requireRunnable(loaded, request);
  const location = await (isDry ? findRepository : requireRepository)(app.cwd, app.env);
  const config =
    givenConfig ??
    (await (isDry ? loadApprovedConfig : loadConfig)(app.env, location?.root ?? null));
  if (!isDry) {
    const requests = await workflowRequests(app.env, loaded, graph);
    await requireTrust(app.env, requests, { path: loaded.path, inputs: request.input });
  }
  const id = request.id ?? newId();
  const dry: WorkflowParams = {
    graph: await withStoredPrompts(graph, app.world.blobs),
    site: null,
    repo: location && { root: location.root, gitDir: location.gitDir },
    // A workflow is most often run on what its user has checked out.
    base: { ref: request.base ?? "HEAD", includeDirty: request.includeDirty ?? false },
    agents: {},
    ...NO_SETTINGS,
    templates: {},
    hooks: settings.hooks,
    searches: searchesOf(graph),
    autoApprove: request.autoApprove || settings.autoApprove,
    maxAgents: config.agent.max_concurrent,
    turnTimeoutMs: config.timeouts.turn,
    notes: skipped,
  };
  const params =
    isDry || !location ? dry : await forReal(app, dry, { id, location, config, loaded, request });
  await app.engine.start({ id, kind: workflowMachine.kind, params });
  return id;
}

async function forReal(
  { env, home, world }: App,
  params: WorkflowParams,
  start: {
    id: string;
    location: Location;
    config: Config;
    loaded: Loaded;
    request: WorkflowRequest;
  },
): Promise<WorkflowParams> {
  const { id, location, config, loaded, request } = start;
  const { root } = location;
  await requireBase(Git.at(root, env), request.base);
  const { settings } = loaded;
  requireVariables(settings, env);
  const { checks, setup: usual } = resolveToolchain(location, config, request);
  const proves = allNodes(params.graph).find(({ kind }) => kind === "proof");
  if (proves && checks.length === 0) {
    const message = `${proves.id} is a proof, and this repository has no check.`;
    throw new InputError("no_check", message, {
      remedies: [
        remedy("Name one for this run", "repeat_with", { check: null }),
        remedy("Name one for the repository", "set_config", { key: "check", value: null }),
      ],
    });
  }
  const setup = [...usual, ...settings.prepare];
  const allow = [...checks.map(({ command }) => command), "git diff", "git status"];
  const { notes, ...cast } = agentsFor(params.graph, {
    config,
    env,
    root,
    settings,
    allow,
    agent: request.agent,
  });
  await requireAgentTrust(
    env,
    root,
    [cast.agents, cast.fallbacks].flatMap((it) => Object.values(it).flat()),
  );
  const { unsupported, ignored } = shortfalls(params.graph, settings, cast, env);
  if (unsupported.length > 0 && !request.ignoreUnsupported) {
    const fix = "Choose an agent that can, or let the run go without it.";
    throw new InputError("unsupported_setting", [...unsupported, fix].join("\n"), {
      remedies: [remedy("Choose another agent", "repeat_with", { agent: null }), WAIVE],
    });
  }
  return {
    ...params,
    site: {
      ...newSite(home, location, { id, title: params.graph.name }),
      furnishing: { ...checkoutSetupOf(location, config), setup },
    },
    ...cast,
    checks,
    ship: {
      request: await world.blobs.put(params.graph.goal || params.graph.name),
      shipping: { forge: LOCAL, withheld: null },
      watching: watchingOf(config),
      limits: limitsOf(config),
      agent: request.agent ?? null,
    },
    dir: settings.dir,
    env: settings.env,
    templates: await freezeTemplates(world, root),
    notes: [...params.notes, ...unsupported.map(waived), ...notes, ...ignored],
  };
}

/** Some warnings are harmless on paper and not in a real run. Gives notes of what the user waived. */
function requireRunnable(
  { diagnostics }: Loaded,
  { ignoreUnsupported }: WorkflowRequest,
): Reason[] {
  const missing = diagnostics.filter(({ rule }) => rule === "template_undefined_variable");
  if (missing.length > 0) throw new InvalidWorkflow("missing_input", missing);
  const empty = diagnostics.filter(({ rule }) => rule === "command_requires_script");
  if (empty.length > 0) throw new InvalidWorkflow("invalid_workflow", empty);
  const unsupported = diagnostics.filter(({ rule }) => rule === "unsupported_setting");
  if (unsupported.length > 0 && !ignoreUnsupported)
    throw new InvalidWorkflow("unsupported_setting", unsupported);
  return unsupported.map(({ message }) => waived(message));
}

function waived(message: string): Reason {
  return { code: "unsupported_setting", message: `${message} You chose to run without it.` };
}

/** A run's state holds its graph, so long prompts go into blobs. */
async function withStoredPrompts(graph: Graph, blobs: Blobs): Promise<Graph> {
  const nodes: [string, Node][] = [];
  for (const node of Object.values(graph.nodes)) {
    const { ask, child } = node;
    const long =
      typeof ask?.prompt === "string" && ask.prompt.length > MAX_INLINE_PROMPT_CHARS
        ? ask.prompt
        : null;
    nodes.push([
      node.id,
      {
        ...node,
        ...(ask && long && { ask: { ...ask, prompt: { blob: await blobs.put(long) } } }),
        ...(child && { child: { ...child, graph: await withStoredPrompts(child.graph, blobs) } }),
      },
    ]);
  }
  return { ...graph, nodes: Object.fromEntries(nodes) };
}
