import { join } from "node:path";
import { writeDurably } from "../../adapters/files/durable.ts";
import { isFolder } from "../../adapters/files/user-files.ts";
import { Git } from "../../adapters/git/git.ts";
import { type Location, requireRepository } from "../../adapters/git/repository.ts";
import { resolveAgents, sandboxGaps } from "../../app/agents.ts";
import type { App } from "../../app/app.ts";
import { loadConfig } from "../../app/config/load.ts";
import type { Config } from "../../app/config/schema.ts";
import { chooseShipping, type PushFlags, watchingOf } from "../../app/shipping.ts";
import { checkoutSetupOf, newId, newSite, requireBase } from "../../app/site.ts";
import { freezeTemplates } from "../../app/templates.ts";
import { requireFitting } from "../../app/text-limit.ts";
import { resolveToolchain } from "../../app/toolchain/resolve.ts";
import { requireAgentTrust } from "../../app/trust/agent-files.ts";
import { InputError, type Reason } from "../../kernel/errors.ts";
import { clipWords } from "../../kernel/text.ts";
import type { Shipping } from "../../steps/forge.ts";
import { baseRemote } from "../../steps/forge.ts";
import type { Source } from "../../steps/ship.ts";
import type { Parent } from "../../steps/starting-point.ts";
import { type Attached, storeAttachments } from "./attachments.ts";
import { type AttemptFlags, attemptsAsked } from "./attempts/start.ts";
import { isFabProject } from "./fab/project.ts";
import { freezeLessons } from "./lessons/store.ts";
import { limitsOf } from "./limits.ts";
import type { AttemptsAsked } from "./machine/attempts/state.ts";
import { everyAgent } from "./machine/attempts/state.ts";
import { changeMachine } from "./machine/machine.ts";
import { STAGES, type Stage } from "./machine/stages.ts";
import type { Adoption, Agents, ChangeParams, Folder, Lane, Reloadable } from "./machine/state.ts";
import { MEMORY_DIR, PROJECT_DIR } from "./machine/survey.ts";
import { referenceIn } from "./request.ts";

export interface ChangeFlags extends AttemptFlags, PushFlags {
  readonly attachments?: readonly Attached[] | undefined;
  readonly check?: string | undefined;
  readonly setup?: string | undefined;
  readonly base?: string | undefined;
  readonly includeDirty?: boolean | undefined;
  readonly lane?: Lane | undefined;
  readonly force?: boolean | undefined;
  readonly reviewIntake?: boolean | undefined;
  readonly until?: Stage | undefined;
  readonly queued?: boolean | undefined;
  readonly follows?: readonly Parent[] | undefined;
  readonly goal?: ChangeParams["goal"] | undefined;
  /** For a start that must happen once, however often it is asked for. */
  readonly id?: string | undefined;
}

export interface ChangeRequest extends ChangeFlags {
  readonly text: string;
}

export interface Started {
  readonly id: string;
  readonly params: ChangeParams & { readonly agents: Agents };
}

/** All that a change needs, however it begins. */
export interface Start {
  readonly id: string;
  readonly location: Location;
  readonly config: Config;
  readonly flags: ChangeFlags;
  readonly agents: Agents;
  readonly attempts?: AttemptsAsked | undefined;
  readonly shipping: Shipping;
  /** What the run is to be told of how it began. */
  readonly notes: Reason[];
}

/** What a change begins from. */
interface ChangeInput {
  readonly text: string;
  readonly title?: string;
  readonly source?: Source;
  readonly documents?: Readonly<Record<string, string | null>>;
  readonly adoption?: Adoption;
  readonly folder?: Omit<Folder, "createdBy">;
}

/** Checks all that can be checked, freezes the config and stores the run. Nothing runs yet. */
export async function startChange(
  app: App,
  request: ChangeRequest,
  givenConfig?: Config,
): Promise<Started> {
  requireText(request.text);
  const start = await prepareStart(app, request, givenConfig);
  const reference = await referenceIn(app, start, request.text);
  if (!reference) return storeChange(app, start, { text: request.text });
  const { text, url } = await reference.fetch();
  const source = { kind: reference.kind, id: reference.id, url };
  requireText(text);
  return storeChange(app, start, { text, title: text.split("\n")[0], source });
}

export async function prepareStart(
  app: App,
  flags: ChangeFlags,
  givenConfig?: Config,
): Promise<Start> {
  const { env } = app;
  if (flags.lane === "quick" && flags.reviewIntake)
    throw new InputError(
      "usage",
      "The quick lane has no intake to read. Ask for one or the other.",
    );
  const location = await requireRepository(app.cwd, env);
  const { root } = location;
  await requireBase(Git.at(root, env), flags.base);
  const config = givenConfig ?? (await loadConfig(env, root));
  const agents = resolveAgents({ config, env, root, flags });
  const attempts = attemptsAsked({ config, env, root, flags });
  await requireAgentTrust(env, root, everyAgent({ agents, attempts }));
  const shipping = await chooseShipping(app, location, config, flags);
  const notes = shipping.withheld ? [shipping.withheld] : [];
  return { id: flags.id ?? newId(), location, config, flags, agents, attempts, shipping, notes };
}

export async function storeChange(app: App, start: Start, matter: ChangeInput): Promise<Started> {
  const { env, home, world } = app;
  const { id, location, config, flags, agents, attempts, shipping, notes } = start;
  const { text, source = null, adoption = null } = matter;
  // It names the branch, which is pushed.
  const title = world.redact((matter.title ?? text).slice(0, 2000));
  const { root } = location;
  const { attachments, notes: unshown } = await storeAttachments(world, flags.attachments ?? []);
  const site = {
    ...newSite(home, location, { id, title }),
    ...(attachments.length > 0 && { attachments }),
  };
  const folder = await folderFor(app, start, matter, site.branch);
  const lessons = await freezeLessons(app, location.gitDir);
  const params: Started["params"] = {
    title: clipWords(title, 80),
    request: await world.blobs.put(text),
    // fab-kit finds a change's branch by its folder's name.
    site: folder && !adoption ? { ...site, branch: folder.name } : site,
    ...reloadable(location, config),
    base: {
      ref: flags.base ?? null,
      includeDirty: flags.includeDirty ?? false,
      ...baseRemote(shipping.forge),
    },
    agents,
    ...(attempts && { attempts }),
    sandboxGaps: sandboxGaps(everyAgent({ agents, attempts }), env),
    templates: await freezeTemplates(world, root),
    lane: flags.lane ?? null,
    reviewIntake: flags.reviewIntake ?? false,
    hydrate: config.pipeline.hydrate ?? null,
    settings: {
      ...resolveToolchain(location, config, flags),
      force: flags.force ?? false,
      until: flags.until ?? null,
      ...(flags.queued && { queued: true }),
      ...(flags.follows?.length && { follows: flags.follows }),
      sandboxFallback: config.sandbox_fallback ?? null,
    },
    ...(lessons && { lessons }),
    ...(flags.goal && { goal: flags.goal }),
    ...{ shipping, source, adoption, folder },
    notes: [...notes, ...unshown],
    briefed: [MEMORY_DIR, PROJECT_DIR].some((dir) => isFolder(join(root, dir))),
  };
  for (const [name, document] of Object.entries(matter.documents ?? {}))
    if (document !== null) await writeDurably(join(site.documentsDir, name), document);
  await app.engine.start({ id, kind: changeMachine.kind, params });
  return { id, params };
}

/** Its name is the date, four characters of an id, and the branch's words. */
async function folderFor(
  { env }: App,
  { id, location, config }: Start,
  { folder, source }: ChangeInput,
  branch: string,
): Promise<Folder | null> {
  if (!folder && !(config.pipeline.change_folders ?? isFabProject(location.root))) return null;
  const git = Git.at(location.root, env);
  const createdBy = (await git.ask(["config", "user.name"])) ?? "unknown";
  if (folder) return { ...folder, createdBy };
  const day = new Date().toISOString().slice(2, 10).replaceAll("-", "");
  const named = (short: string): string =>
    `${day}-${short}-${branch.replace(/^drover\/|-\w+$/g, "")}`;
  // A backlog item that is tried again on the same day finds its first name taken.
  const isFree =
    source?.kind === "backlog" && !(await git.commitOf(`refs/heads/${named(source.id)}`));
  return {
    name: named(isFree ? source.id : id.slice(0, 4)),
    createdBy,
    status: null,
    history: null,
  };
}

export function requireText(
  text: string,
  ifEmpty = 'The request is empty. Say what to change, such as "let the list be sorted by date".',
): void {
  if (text.trim() === "") throw new InputError("empty_request", ifEmpty);
  requireFitting(text, "The request");
}

export function reloadable(location: Location, config: Config): Reloadable {
  return {
    furnishing: checkoutSetupOf(location, config),
    hooks: hooks(config),
    limits: limitsOf(config),
    watching: watchingOf(config),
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
