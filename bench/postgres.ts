import { execFileSync } from "node:child_process";
import { chownSync, cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const NOBODY = 65534;

/** A PostgreSQL with its default, durable settings, on a socket in a folder of its own. */
export function startPostgres(installed: string): { url(database: string): string; stop(): void } {
  const dir = mkdtempSync(join(tmpdir(), "drover-postgres-"));
  // It refuses to run as root, and the user that stands in may not be able to enter this clone.
  const as = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : null;
  const prefix = as ? join(dir, "program") : installed;
  if (as) {
    cpSync(installed, prefix, { recursive: true, dereference: false, verbatimSymlinks: true });
    chownSync(dir, NOBODY, NOBODY);
  }
  const run = (program: string, ...args: string[]): void => {
    const options = { ...as, cwd: dir, env: { PATH: process.env.PATH }, stdio: "pipe" as const };
    execFileSync(join(prefix, "bin", program), ["--pgdata", join(dir, "data"), ...args], options);
  };
  run("initdb", "--auth", "trust", "--username", "bench");
  run("pg_ctl", "--log", "log", "-o", `-c listen_addresses= -k ${dir}`, "--wait", "start");
  return {
    url: (database) => `postgresql://bench@localhost/${database}?host=${dir}`,
    stop() {
      run("pg_ctl", "--mode", "immediate", "stop");
      rmSync(dir, { recursive: true });
    },
  };
}
