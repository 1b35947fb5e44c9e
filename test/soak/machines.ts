import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { BROKEN, blocks, MENDED, SCHEMA, toy } from "../generate/support.ts";
import { startCluster } from "../real/cluster.ts";
import { onGitHub } from "../support/github.ts";
import { ROOT, write } from "../support/scratch.ts";
import { colleagueOn } from "./colleague.ts";
import { leaveWorkUnfinished, stateOf, TRACKED } from "./own-work.ts";

// The two machines of the soak, each with a home and repositories of its own.

const UNBOUNDED = { turns: 1e6 };

const configOf = (s) => ({
  providers: { mine: { command: ["sh", join(ROOT, "test/soak/agent.sh")] } },
  agent: { max_concurrent: 2, max_attempts: 10, retry_delay: "500ms" },
  budget: { run: UNBOUNDED, day: UNBOUNDED },
  forge: { push: true, copilot: false, poll_interval: "100ms", poll_timeout: "200ms" },
  operator: { tick: "3s", fast_tick: "2s" },
  notify: { command: ["sh", "-c", 'cat >> "$0"', join(s.dir, "told")] },
});

function machine() {
  const files = { ...TRACKED, "list.txt": "The list\n" };
  const s = toy({ config: configOf, files, sound: false, tools: ["flock", "head"] });
  const replies = { design: blocks({ "schema.yaml": SCHEMA }), write: BROKEN, patch: MENDED };
  for (const [step, reply] of Object.entries(replies)) write(join(s.dir, `${step}.reply`), reply);
  return s;
}

/** With no `hub`, changes are merged into the checkout. `main` is the git that has the merges. */
function repository(s, dir, hub, name) {
  cpSync(s.repo, dir, { recursive: true });
  const git = (...args) => s.gitIn(dir, ...args);
  const forge = hub && onGitHub({ env: s.env, git }, hub, `team/${name}`);
  const repo = { name, dir, git, forge, main: forge?.git ?? git };
  leaveWorkUnfinished(repo);
  const colleague = forge && colleagueOn(s, forge, `colleague-${name}`);
  return { ...repo, colleague, before: stateOf(repo) };
}

/** Its journal and repositories are on a small disk, which takes a mount namespace. */
export async function laptop(hub) {
  const s = machine();
  const disk = join(s.dir, "disk");
  mkdirSync(disk);
  execFileSync("mount", ["-t", "tmpfs", "-o", "size=600m", "tmpfs", disk]);
  onTestFinished(() => {
    if (process.env.SOAK_KEEP) cpSync(disk, process.env.SOAK_KEEP, { recursive: true });
    execFileSync("umount", ["--lazy", disk]);
  });
  cpSync(s.home, join(disk, "home"), { recursive: true });
  s.home = s.env.DROVER_HOME = join(disk, "home");
  const repos = [
    repository(s, join(disk, "hosted"), hub, "hosted"),
    repository(s, join(disk, "local"), null, "local"),
  ];
  await s.run("ls");
  return { s, disk, repos };
}

/** Its runs are on a Temporal server. */
export async function client(hub) {
  const onTemporal = await startCluster(onTestFinished);
  if (!onTemporal) throw new Error("The soak needs Temporal: run scripts/install-toolchains.js");
  const s = onTemporal(machine(), { lost_after: "8s" });
  return { s, repos: [repository(s, join(s.dir, "shared"), hub, "shared")] };
}
