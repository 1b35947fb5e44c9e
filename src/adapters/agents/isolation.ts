import { mkdirSync } from "node:fs";
import type { Reason } from "../../kernel/errors.ts";
import type { Agent } from "../../steps/agent.ts";
import { isInside } from "../files/paths.ts";
import { reserveTokens, type World } from "../files/world.ts";
import { checkoutsOf } from "../git/git.ts";
import { systemProgram } from "../process/namespace.ts";
import { type Access, outsideIn, PUSH_CREDENTIALS, realPaths } from "../process/sandbox/access.ts";
import { mountNamespace } from "../process/sandbox/mounts.ts";
import { seatbelt } from "../process/sandbox/seatbelt.ts";
import type { Checkout } from "../workspace/checkout.ts";

// Whatever its driver and its permissions, an agent's program is kept from the server's token, from
// writing to what Drover trusts, and from writing to the user's repository.

export const NOT_ISOLATED: Reason = {
  code: "agent_not_isolated",
  message:
    "Drover can make no namespace here, so only an agent's own sandbox keeps it from your checkout and from the server's token.",
};

export interface Isolation {
  /** The words to put before the program's own. Empty where this machine has no way to isolate it. */
  readonly prefix: readonly string[];
  /** Whether the user's checkout is out of its reach. */
  readonly guardsCheckout: boolean;
}

/** `writable` are the folders that the agent works in. */
export async function isolate(
  world: World,
  agent: Agent,
  { checkout: own, writable }: { checkout: Checkout | null; writable: readonly string[] },
): Promise<Isolation> {
  const { env, homes } = world;
  const repo = own?.site.repo;
  const home = realPaths(["~/"], env)[0] ?? "/";
  // A repository of dotfiles holds the agent's own settings and sessions.
  const checkouts = repo ? checkoutsOf(repo).filter((root) => !isInside(home, root)) : [];
  const folders = homes.flatMap(({ trusted }) => trusted.folders);
  for (const folder of folders) mkdirSync(folder, { recursive: true });
  const trusted = [...folders, ...homes.map(({ trusted }) => trusted.file)];
  const read = realPaths([...checkouts, ...(repo ? [repo.gitDir] : []), ...trusted], env);
  const opened = [
    ...homes.map(({ dir }) => dir),
    ...writable,
    ...(agent.terms?.sandbox?.write ?? []),
  ];
  const write = realPaths(opened, env).filter((path) => read.some((it) => isInside(path, it)));
  // A `command` agent runs as its user wrote it, and `full` is their word that it may do anything.
  const secrets =
    agent.driver === "command" || agent.permissions === "full"
      ? []
      : [
          ...PUSH_CREDENTIALS,
          ...((await own?.withheldFiles()) ?? []),
          ...(agent.terms?.sandbox?.hide ?? []),
        ];
  const rules = outsideIn([
    ["read", read],
    ["write", write],
    ["hidden", realPaths([...reserveTokens(world), ...secrets], env)],
  ]);
  const prefix =
    process.platform === "darwin" ? withSeatbelt(agent, rules) : withMounts(env, rules);
  return { prefix, guardsCheckout: prefix.length > 0 && checkouts.length > 0 };
}

/** macOS lets no sandbox start inside another, so an agent that has its own is left to that. */
function withSeatbelt({ permissions, driver }: Agent, rules: readonly Access[]): string[] {
  return permissions === "sandboxed" && driver !== "command" ? [] : seatbelt([], rules);
}

function withMounts(env: NodeJS.ProcessEnv, rules: readonly Access[]): string[] {
  const unshare = env.DROVER_NO_NAMESPACE ? null : systemProgram("unshare", env);
  return (unshare && mountNamespace(unshare, rules, false)) || [];
}
