import { spawnSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import type { Agent } from "../../steps/agent.ts";
import type { Repository } from "../../steps/workspace.ts";
import { isInside } from "../files/paths.ts";
import { reserveTokens, type World } from "../files/world.ts";
import { checkoutOf } from "../git/git.ts";
import { systemProgram } from "../process/namespace.ts";
import { type Access, outsideIn, realPaths, seatbelt } from "../process/sandbox.ts";

// Whatever its driver and its permissions, an agent's program is kept from the server's token, from
// writing to what Drover trusts, and from writing to the user's repository. All else is left as it is.

/** Takes each access and its path in turn, up to `--`, and then becomes the rest of its arguments. */
const MOUNT = `mount=$1; shift
while [ "$1" != -- ]; do
  case $1 in
    hidden) "$mount" --bind /dev/null "$2" ;;
    read) "$mount" --rbind "$2" "$2" && "$mount" -o remount,bind,ro "$2" ;;
    write) "$mount" --rbind "$2" "$2" && "$mount" -o remount,bind,rw "$2" ;;
  esac || exit 126
  shift 2
done
shift; cd "$PWD" && exec "$@"`;

export const NOT_ISOLATED = {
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
export function isolate(
  world: World,
  agent: Agent,
  { repo, writable }: { repo: Repository | null; writable: readonly string[] },
): Isolation {
  const { env, homes } = world;
  const root = repo && checkoutOf(repo);
  // A repository of dotfiles holds the agent's own settings and sessions.
  const checkout = root && !isInside(realPaths(["~/"], env)[0] ?? "/", root) ? [root] : [];
  const folders = homes.flatMap(({ trusted }) => trusted.folders);
  for (const folder of folders) mkdirSync(folder, { recursive: true });
  const own = [...folders, ...homes.map(({ trusted }) => trusted.file)];
  const read = realPaths([...checkout, ...(repo ? [repo.gitDir] : []), ...own], env);
  const opened = [
    ...homes.map(({ dir }) => dir),
    ...writable,
    ...(agent.terms?.sandbox?.write ?? []),
  ];
  const write = realPaths(opened, env).filter((path) => read.some((it) => isInside(path, it)));
  const rules = outsideIn([
    ["read", read],
    ["write", write],
    ["hidden", realPaths(reserveTokens(world), env)],
  ]);
  const prefix =
    process.platform === "darwin" ? withSeatbelt(agent, rules) : withMounts(env, rules);
  return { prefix, guardsCheckout: prefix.length > 0 && checkout.length > 0 };
}

/** macOS lets no sandbox start inside another, so an agent that has its own is left to that. */
function withSeatbelt({ permissions, driver }: Agent, rules: readonly Access[]): string[] {
  return permissions === "sandboxed" && driver !== "command" ? [] : seatbelt([], rules);
}

let probed: boolean | undefined;

/**
 * A mount namespace, which an agent's own sandbox can start inside. Only root may mount, so anyone
 * else is root in a user namespace for that long, and then themselves again in another.
 */
function withMounts(env: NodeJS.ProcessEnv, rules: readonly Access[]): string[] {
  if (env.DROVER_NO_NAMESPACE || process.platform !== "linux") return [];
  const [unshare, mount] = ["unshare", "mount"].map((name) => systemProgram(name, env));
  if (!unshare || !mount) return [];
  const uid = process.getuid?.();
  const asRoot = uid === 0 ? [] : ["--user", "--map-root-user"];
  const asUser =
    uid === 0 ? [] : [unshare, `--map-user=${uid}`, `--map-group=${process.getgid?.()}`];
  const words = (all: readonly Access[]): string[] => [
    ...[...asRoot, "--mount", "/bin/sh", "-c", MOUNT, "drover", mount],
    ...all.flatMap(({ access, path }) => [access, path]),
    ...["--", ...asUser],
  ];
  const trial = [...words(rules.filter(({ access }) => access === "hidden")), "/bin/true"];
  probed ??= spawnSync(unshare, trial, { cwd: "/", env: {}, stdio: "ignore" }).status === 0;
  return probed ? [unshare, ...words(rules)] : [];
}
