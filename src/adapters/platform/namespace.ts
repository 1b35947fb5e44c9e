import { spawnSync } from "node:child_process";
import { which } from "../process/which.ts";

/**
 * Agents share /tmp and the home folder, where programs name sockets and files after their own
 * process id, and in a new namespace each would be process 2. So the command is given the id that
 * its `unshare` has outside, which no other process has for as long as it runs.
 */
const NOTE_ID = 'DROVER_PID=$$ exec "$@"';
const TAKE_ID = `echo $((DROVER_PID - 1)) 2> /dev/null > /proc/sys/kernel/ns_last_pid
unset DROVER_PID; exec "$@"`;

/**
 * A shell is process 1, because process 1 ignores signals that it has no handler for. It outlasts
 * SIGTERM, so that the command gets its time to wind down.
 */
export const WAIT = 'trap : TERM; "$@"; exit $?';

/** The words that run a script with the rest of the command as its arguments. */
export const shell = (script: string): string[] => ["/bin/sh", "-c", script, "drover"];

let probed: readonly string[] | undefined;

/**
 * The words that put a command in a PID namespace of its own, which dies whole with the command or
 * with this process. Empty where there is none, or under `DROVER_NO_NAMESPACE`.
 */
export function pidNamespace(env: NodeJS.ProcessEnv): readonly string[] {
  if (env.DROVER_NO_NAMESPACE) return [];
  probed ??= probe(env);
  return probed;
}

export function systemProgram(name: string, env: NodeJS.ProcessEnv): string | null {
  return which(name, { PATH: `/usr/bin:/bin:${env.PATH ?? ""}` });
}

function probe(env: NodeJS.ProcessEnv): readonly string[] {
  const setpriv = systemProgram("setpriv", env);
  const unshare = systemProgram("unshare", env);
  if (!setpriv || !unshare) return [];
  const words = (user: readonly string[], then: readonly string[]): string[] => [
    ...["--pdeathsig", "KILL", ...shell(NOTE_ID)],
    ...[unshare, ...user, "--pid", "--fork", "--kill-child", "--mount-proc"],
    ...[...shell(TAKE_ID), ...then, ...shell(WAIT)],
  ];
  // Choosing an id takes rights over the namespace, which are given up as soon as that is done.
  const asUser = words(
    ["--user", "--map-current-user", "--keep-caps"],
    [setpriv, "--inh-caps=-all", "--ambient-caps=-all"],
  );
  // Root keeps its rights over other users' files only outside a user namespace.
  const prefixes = process.getuid?.() === 0 ? [words([], []), asUser] : [asUser];
  const working = prefixes.find(
    (args) =>
      spawnSync(setpriv, [...args, "true"], { env: { PATH: "/usr/bin:/bin" }, stdio: "ignore" })
        .status === 0,
  );
  return working ? [setpriv, ...working] : [];
}
