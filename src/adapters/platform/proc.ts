import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { WAIT } from "./namespace.ts";
import type { Process } from "./platform.ts";

// Processes as Linux's /proc shows them.

export function identify(pid: number): string | null {
  try {
    const fields = statOf(pid);
    const boot = readFileSync("/proc/sys/kernel/random/boot_id", "latin1").trim();
    const namespace = readlinkSync("/proc/self/ns/pid");
    return fields[0] === "Z" ? null : `${pid} ${boot} ${namespace} ${fields[19]}`;
  } catch {
    return null;
  }
}

/**
 * From inside an agent's PID namespace no other can be seen. Anywhere else, a process in another
 * namespace is one from a container that has since been restarted.
 */
export function isOutOfSight(identity: string, own: string): boolean {
  const [, boot, namespace] = identity.split(" ");
  const [, ownBoot, ownNamespace] = own.split(" ");
  if (boot !== ownBoot || namespace === ownNamespace) return false;
  // An agent can clear its own variables, but cannot change its namespace's first process. That is
  // Drover's shell, whose variables only root may read, or the start of the agent's own sandbox.
  return (
    Boolean(process.env.DROVER_RUN) ||
    processOf("1").argv.includes(WAIT) ||
    environment("1").includes("DROVER_TAG_")
  );
}

export function processesWith(variable: string): number[] {
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name) && `\0${environment(name)}`.includes(`\0${variable}`))
    .map(Number);
}

export function processOf(pid: string): Process {
  const read = (file: string): string => readFileSync(`/proc/${pid}/${file}`, "utf8");
  try {
    const tasks = readdirSync(`/proc/${pid}/task`);
    const [state = "", , group, , , front] = statOf(pid);
    return {
      argv: read("cmdline").split("\0").filter(Boolean),
      stopped: /[TZ]/.test(state),
      hasKeys: group === front,
      children: tasks.flatMap((task) => read(`task/${task}/children`).match(/\d+/g) ?? []),
    };
  } catch {
    return { argv: [], stopped: true, hasKeys: false, children: [] };
  }
}

/** The fields after the program's name, which is in brackets and may itself hold any. */
function statOf(pid: number | string): string[] {
  const stat = readFileSync(`/proc/${pid}/stat`, "latin1");
  return stat.slice(stat.lastIndexOf(")") + 2).split(" ");
}

function environment(pid: string): string {
  try {
    // Node reads UTF-8 in one native call, at half the cost. A tag is ASCII, so bad bytes spoil none.
    return readFileSync(`/proc/${pid}/environ`, "utf8");
  } catch {
    return "";
  }
}
