import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";

// A pid alone can come round again, so a process is named `<pid> <boot> <start time>`.

let own: string | undefined;

export function ownIdentity(): string {
  own ??= identify(process.pid) ?? String(process.pid);
  return own;
}

/** The pid of a named process if it still runs, be it asleep or stopped. */
export function livePid(identity: string | null): number | null {
  if (identity === null) return null;
  const pid = Number.parseInt(identity, 10);
  return identity === ownIdentity() || identify(pid) === identity ? pid : null;
}

function identify(pid: number): string | null {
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
  return fields[0] === "Z" ? null : `${pid} ${boot} ${fields[19]}`;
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
