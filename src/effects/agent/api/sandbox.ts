import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { lastLines } from "../../process/output.ts";
import { which } from "../../process/which.ts";
import type { Job } from "./protocol.ts";

/** Everything read-only, a temporary folder that ends with the command, and a loopback of its own. */
const CLOSED = [
  ...["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"],
  ...["--tmpfs", "/dev/shm", "--setenv", "TMPDIR", "/dev/shm"],
  ...["--unshare-net", "--unshare-pid", "--unshare-ipc", "--die-with-parent", "--cap-drop", "ALL"],
];

export function sandboxGap(env: NodeJS.ProcessEnv): string | null {
  if (process.platform !== "linux") return "The api driver has a sandbox only on Linux.";
  const bwrap = which("bwrap", env);
  if (!bwrap) {
    return "The api driver's sandbox needs the package bubblewrap. Install it and start again to get it.";
  }
  const { status, stderr } = spawnSync(bwrap, [...CLOSED, "/bin/true"], { encoding: "utf8", env });
  return status === 0 ? null : `The api driver's sandbox cannot start: ${lastLines(stderr, 1)}`;
}

/** The words that let a command write only to the checkout and the documents. */
export function sandboxPrefix({ cwd, documentsDir }: Job): string[] {
  const git = join(cwd, ".git");
  const writable = [cwd, documentsDir].flatMap((dir) => ["--bind", dir, dir]);
  return ["bwrap", ...CLOSED, ...writable, "--ro-bind", git, git, "--"];
}
