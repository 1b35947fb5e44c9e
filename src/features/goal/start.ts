import { sandboxGaps } from "../../app/agents.ts";
import type { App } from "../../app/app.ts";
import type { PushFlags } from "../../app/shipping.ts";
import { checkoutSetupOf, newSite } from "../../app/site.ts";
import { freezeTemplates } from "../../app/templates.ts";
import { resolveToolchain } from "../../app/toolchain/resolve.ts";
import { userPath } from "../../app/user-path.ts";
import { InputError } from "../../kernel/errors.ts";
import { clipWords, lastPart } from "../../kernel/text.ts";
import { baseRemote } from "../../steps/forge.ts";
import { limitsOf } from "../change/limits.ts";
import { referenceIn } from "../change/request.ts";
import { prepareStart, requireText, type Start } from "../change/start.ts";
import { goalMachine } from "./machine/machine.ts";
import type { GoalParams, GoalTerms, Named } from "./machine/state.ts";

/** Every agent of every change is given all of it. */
const MAX_GOAL_BYTES = 200 * 1024;

export interface GoalRequest extends GoalTerms, PushFlags {
  /** The goal in words, or an issue's id. */
  readonly text: string;
  /** Folders of the other repositories that it may change. */
  readonly repos?: readonly string[] | undefined;
  readonly yes?: boolean | undefined;
  readonly id?: string | undefined;
}

/** Checks each repository as a change would, and stores the run. Nothing runs yet. */
export async function startGoal(
  app: App,
  { text: given, repos: folders = [], yes, ...flags }: GoalRequest,
): Promise<{ id: string; params: GoalParams }> {
  const { env, home, world } = app;
  requireGoal(given);
  const first = await prepareStart(app, flags);
  const starts = [first];
  for (const folder of folders)
    starts.push(await prepareStart({ ...app, cwd: userPath(app, folder) }, flags));
  const reference = await referenceIn(app, first, given);
  const text = reference ? (await reference.fetch()).text : given;
  requireGoal(text);

  const { id, location, config } = first;
  const firstLine =
    text
      .trim()
      .split("\n")[0]
      ?.replace(/^#+\s+/, "") ?? "";
  const title = clipWords(world.redact(firstLine.slice(0, 2000)), 80);
  const { setup } = resolveToolchain(location, config, flags);
  const furnishing = { ...checkoutSetupOf(location, config), setup };
  const agents = { default: first.agents.default, review: first.agents.review };
  const { agent, model, effort, check, base, lane, local, push } = flags;
  const params: GoalParams = {
    title,
    request: await world.blobs.put(text),
    site: { ...newSite(home, location, { id, title }), offshoot: "goal", furnishing },
    repos: named(starts),
    terms: { agent, model, effort, check, setup: flags.setup, base, lane, local, push },
    // Anyone may have written an issue, so it cannot by itself send agents to another repository.
    accepts: yes ? (reference && reference.kind !== "backlog" ? "named" : "any") : null,
    agents,
    sandboxGaps: sandboxGaps(Object.values(agents), env),
    sandboxFallback: config.sandbox_fallback ?? null,
    templates: await freezeTemplates(world, location.root),
    limits: limitsOf(config),
  };
  await app.engine.start({ id, kind: goalMachine.kind, params });
  return { id, params };
}

function requireGoal(text: string): void {
  if (Buffer.byteLength(text) > MAX_GOAL_BYTES) {
    const message =
      "A goal can be 200 KB at most, since each of its changes is given all of it. Commit anything longer as a file, and name that in the goal.";
    throw new InputError("invalid_request", message);
  }
  requireText(
    text,
    'The goal is empty. Say what should exist, such as "let customers pay by card".',
  );
}

/** Each repository once, by its folder's name. Of two with one name, the later gets a number. */
function named(starts: readonly Start[]): Named[] {
  const repos: Named[] = [];
  for (const { location, flags, shipping } of starts) {
    const { root, gitDir } = location;
    if (repos.some(({ repo }) => repo.gitDir === gitDir)) continue;
    const isTaken = repos.some(({ name }) => name.toLowerCase() === lastPart(root).toLowerCase());
    const name = isTaken ? `${lastPart(root)}-${repos.length + 1}` : lastPart(root);
    repos.push({
      name,
      repo: { root, gitDir },
      ref: flags.base ?? null,
      ...baseRemote(shipping.forge),
    });
  }
  return repos;
}
