import { existsSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Reason } from "../../kernel/errors.ts";
import type { Agent } from "../../steps/agent.ts";
import { isInside } from "../files/paths.ts";
import { reserveTokens, type World } from "../files/world.ts";
import { checkoutsOf } from "../git/git.ts";
import { isFolder, outsideIn, realPaths } from "../platform/access.ts";
import { platform } from "../platform/current.ts";
import { type Caches, openCaches } from "../process/sandbox/caches.ts";
import { PUSH_CREDENTIALS, REGISTRY_LOGINS } from "../process/sandbox/credentials.ts";
import { registries } from "../process/sandbox/registries.ts";
import type { Checkout } from "../workspace/checkout.ts";
import type { Reach } from "./driver.ts";

// Whatever its driver and its permissions, an agent's program is kept from the server's token, from
// writing to what Drover trusts, and from writing to the user's repository.

const NOT_ISOLATED: Reason = {
  code: "agent_not_isolated",
  message:
    "Drover can make no sandbox around an agent here, so only its own keeps it from your checkout and from the server's token.",
};

const NO_CACHES: Caches = { all: [], unpacked: [], archives: [] };

export interface Isolation {
  /** The words to put before the program's own. Empty where this machine has no way to isolate it. */
  readonly prefix: readonly string[];
  /** Whether the user's checkout is out of its reach. */
  readonly guardsCheckout: boolean;
  /** If this machine should have been able to isolate it. */
  readonly note: Reason | null;
  readonly reach: Reach;
}

interface Place {
  readonly checkout: Checkout | null;
  /** The folders that the agent works in. */
  readonly writable: readonly string[];
  /** The agent's own. */
  readonly env: NodeJS.ProcessEnv;
}

export async function isolate(
  world: World,
  agent: Agent,
  { checkout: own, writable, env }: Place,
  system = platform,
): Promise<Isolation> {
  const { homes } = world;
  const real = (paths: readonly string[]): string[] => realPaths(paths, world.env);
  const repo = own?.site.repo;
  const home = real(["~/"])[0] ?? "/";
  // A repository of dotfiles holds the agent's own settings and sessions.
  const checkouts = repo ? checkoutsOf(repo).filter((root) => !isInside(home, root)) : [];
  const folders = homes.flatMap(({ trusted }) => trusted.folders);
  for (const folder of folders) mkdirSync(folder, { recursive: true });
  const trusted = [...folders, ...homes.map(({ trusted }) => trusted.file)];
  const read = real([...checkouts, ...(repo ? [repo.gitDir] : []), ...trusted]);
  const listed = real(agent.terms?.sandbox?.write ?? []);
  const opened = [...real([...homes.map(({ dir }) => dir), ...writable]), ...listed];
  // A `command` agent runs as its user wrote it, and `full` is their word that it may do anything.
  const secrets =
    agent.driver === "command" || agent.permissions === "full"
      ? []
      : [
          ...PUSH_CREDENTIALS,
          ...((await own?.withheldFiles()) ?? []),
          ...(agent.terms?.sandbox?.hide ?? []),
        ];
  const apart = real(own?.site.apart ?? []);
  // A rival's proof is in a checkout that is not there yet, so the folder of them all is hidden.
  const alone = own && apart.length > 0 && system.hasNamespaces ? real([own.path]) : [];
  const around = alone.map(dirname);
  const rivals = apart.filter((path) => !around.includes(dirname(path)));
  const hidden = [...real([...reserveTokens(world), ...secrets]), ...rivals];

  const hasSandbox = agent.permissions === "sandboxed" && agent.driver !== "command";
  const caches = hasSandbox ? openCaches(env, system) : NO_CACHES;
  // An edit to a dependency's source would pass the proof, and be in no diff. So the agent finds
  // these folders empty, and its tools unpack copies there that end with its turn.
  const unpacked = caches.unpacked.filter((path) => !listed.some((it) => isInside(path, it)));
  const rules = outsideIn([
    ["read", read],
    ["write", opened.filter((path) => read.some((it) => isInside(path, it)))],
    ["write", caches.archives],
    ["write", alone],
    ["hidden", [...unpacked, ...hidden, ...around]],
  ]);
  const isLeftToItsOwn = hasSandbox && !system.hasNamespaces;
  const prefix = isLeftToItsOwn ? [] : system.isolation(rules, world.env);

  const guarded = [...read, ...(prefix.length > 0 ? [] : unpacked)];
  const granted = caches.all.filter((cache) => !guarded.some((path) => isInside(path, cache)));
  // An agent's sandbox can only refuse a file, and Yarn 1 gives up on an `.npmrc` that is refused.
  const usesYarn = checkouts.some((root) => existsSync(join(root, "yarn.lock")));
  const logins = real(REGISTRY_LOGINS.filter((path) => !(usesYarn && path === "~/.npmrc")));
  return {
    prefix,
    guardsCheckout: prefix.length > 0 && checkouts.length > 0,
    note: prefix.length === 0 && !isLeftToItsOwn ? NOT_ISOLATED : null,
    reach: {
      write: [...new Set([...granted, ...listed.filter(isFolder)])],
      hide: [
        ...new Set([...hidden, ...(prefix.length > 0 ? [] : apart)]),
        ...logins.filter((path) => !listed.includes(path)),
      ],
      hosts: hostsFor(agent, env),
    },
  };
}

function hostsFor({ terms }: Agent, env: NodeJS.ProcessEnv): Reach["hosts"] {
  if (terms?.sandbox?.network) return "all";
  return terms?.registries ? registries(env) : [];
}
