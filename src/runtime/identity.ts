import { execFileSync } from "node:child_process";
import { readFileSync, readlinkSync } from "node:fs";

// A pid alone can come round again, so a process is also named by its boot and its start time.

let own: string | undefined;

export function ownIdentity(): string {
  own ??= identify(process.pid) ?? String(process.pid);
  return own;
}

/** The pid of a named process if it still runs, be it asleep or stopped. */
export function livePid(identity: string | null): number | null {
  if (identity === null) return null;
  const pid = Number.parseInt(identity, 10);
  return identity === ownIdentity() || identify(pid) === identity || isHidden(identity)
    ? pid
    : null;
}

/**
 * From inside an agent's PID namespace no owner can be seen, so all are taken to be alive. Anywhere
 * else, an owner in another namespace is one from a container that has since been restarted.
 */
function isHidden(identity: string): boolean {
  if (process.platform !== "linux" || !isInsideRun()) return false;
  const [, boot, namespace] = identity.split(" ");
  const [, ownBoot, ownNamespace] = ownIdentity().split(" ");
  return boot === ownBoot && namespace !== ownNamespace;
}

/** An agent can clear its own variables, but not those of its namespace's first process. */
function isInsideRun(): boolean {
  try {
    return (
      Boolean(process.env.DROVER_RUN) || readFileSync("/proc/1/environ").includes("DROVER_TAG_")
    );
  } catch {
    return false;
  }
}

export function identify(pid: number): string | null {
  try {
    return process.platform === "linux" ? identifyFromProc(pid) : identifyWithPs(pid);
  } catch {
    return null;
  }
}

function identifyFromProc(pid: number): string | null {
  const stat = readFileSync(`/proc/${pid}/stat`, "latin1");
  // The program's name, in brackets, may itself hold spaces and brackets.
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  const boot = readFileSync("/proc/sys/kernel/random/boot_id", "latin1").trim();
  const namespace = readlinkSync("/proc/self/ns/pid");
  return fields[0] === "Z" ? null : `${pid} ${boot} ${namespace} ${fields[19]}`;
}

/** `lstart` is a date, so it tells one boot from another too. */
function identifyWithPs(pid: number): string | null {
  const [state, ...started] = execFileSync("/bin/ps", ["-o", "stat=,lstart=", "-p", String(pid)], {
    encoding: "utf8",
    env: { LC_ALL: "C", TZ: "UTC" },
  })
    .trim()
    .split(/\s+/);
  return state?.startsWith("Z") ? null : `${pid} ${started.join(" ")}`;
}
