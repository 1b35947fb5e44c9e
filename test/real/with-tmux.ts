import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { lines, ROOT, scratchDir, until, write } from "../support/scratch.ts";
import { needPrograms } from "./programs.ts";

export const screenFile = (name) => join(ROOT, "test/fleet/screens", `${name}.txt`);

/** Gives a scratch a tmux server of its own, and puts its commands inside that. */
export function withTmux(context, s) {
  needPrograms(context, "tmux");
  const socket = join(scratchDir(context.onTestFinished, "tmux-"), "socket");
  const program = execFileSync("sh", ["-c", "command -v tmux"], { encoding: "utf8" }).trim();
  execFileSync("ln", ["-sf", program, join(s.dir, "bin")]);
  Object.assign(s.env, { TMUX: `${socket},0,0`, LANG: "C.UTF-8", SHELL: "/bin/sh" });
  const env = { ...s.env, TMUX: undefined };
  const tmux = (...args) =>
    execFileSync(program, ["-u", "-S", socket, "-f", "/dev/null", ...args], {
      ...{ env, encoding: "utf8", stdio: "pipe" },
    }).trimEnd();
  const session = (name, cwd = s.dir) =>
    tmux("new-session", "-d", "-s", name, "-x", "120", "-y", "40", "-c", cwd, "cat");
  let agents = 0;
  const t = {
    socket,
    tmux,
    session,
    screen: (pane) => tmux("capture-pane", "-p", "-t", pane),
    tab: (pane) => tmux("display", "-p", "-t", pane, "#{window_name}"),
    async shows(pane, pattern) {
      for (let tries = 0; tries < 300 && !pattern.test(t.screen(pane)); tries++) await sleep(150);
      if (!pattern.test(t.screen(pane))) throw new Error(`No ${pattern} in:\n${t.screen(pane)}`);
    },
    /** A scripted terminal UI under a shell, which outlives it. It goes by the name of a real one. */
    async agent(screens = [], { cwd = s.repo, into = "work" } = {}) {
      const [log, script] = [join(s.dir, `keys-${++agents}`), join(s.dir, "claude.cjs")];
      write(script, readFileSync(join(ROOT, "test/support/pane-agent.cjs")));
      const wrapped = [
        "sh",
        "-c",
        '"$@"; exec sh',
        "sh",
        process.execPath,
        script,
        log,
        ...screens,
      ];
      const where = ["-t", `${into}:`, "-n", "mine", "-c", cwd];
      const id = tmux("new-window", "-d", "-P", "-F", "#{pane_id}", ...where, "--", ...wrapped);
      await t.shows(id, /\S/);
      const keys = () => (existsSync(log) ? readFileSync(log, "utf8") : "");
      return { id, keys, prompts: () => lines(`${log}.prompts`).map((it) => JSON.parse(it)) };
    },
    worker: () =>
      until(() =>
        tmux("list-panes", "-a", "-f", "#{==:#{@drover_role},worker}", "-F", "#{pane_id}"),
      ),
    async restart() {
      const pid = tmux("display", "-p", "#{pid}");
      tmux("kill-server");
      await until(() => !existsSync(`/proc/${pid}/fd/0`));
      session("work");
    },
    log: async () => (await s.run("operator", "log")).lines.map(({ text }) => text),
    /** Runs an operator until the test ends. What it has said is in `said`. */
    async operate(extra) {
      const { child, done } = s.start(["operator", "start"], { env: extra });
      const operator = { child, done, said: "" };
      child.stderr.on("data", (text) => {
        operator.said += text;
      });
      context.onTestFinished(() => child.kill("SIGTERM") && done);
      await until(() => operator.said.includes("Ready"));
      return operator;
    },
  };
  session("work");
  context.onTestFinished(() => tmux("kill-server"));
  return t;
}
