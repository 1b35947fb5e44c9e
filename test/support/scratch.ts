import { execFileSync, spawn } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { stringify } from "yaml";
import { which } from "../../src/adapters/process/which.ts";
import { merge } from "../../src/app/config/tree.ts";
import { openDatabase } from "../../src/runtime/migrations.ts";
import { expectSound } from "./invariants.ts";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const DROVER = join(ROOT, "bin", "drover.js");

/** Logs each run where even its sandbox can write, and fails while a file named `broken` exists. */
const CHECK = `mkdir -p "$HOME/.cache"; echo "$PWD" >> "$HOME/.cache/checks.log"\nif [ -e broken ]; then cat broken; exit 1; fi\n`;

/** A worker is large, so starting a process from it costs more than any of these does. */
const COMMIT = `git add --all >&2
git -c maintenance.auto=false commit --quiet --allow-empty --message "$1" >&2
exec git rev-parse HEAD`;

export function write(path, text, mode) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { mode });
}

export function lines(path) {
  return existsSync(path) ? readFileSync(path, "utf8").split("\n").filter(Boolean) : [];
}

/** The checkouts that git's folder has a record of. */
export const checkoutsIn = (repo) =>
  ["worktrees", "drover-checkouts"]
    .map((name) => join(repo, ".git", name))
    .flatMap((dir) => (existsSync(dir) ? readdirSync(dir) : []));

export async function until(condition) {
  for (let tries = 0; tries < 4000; tries++) {
    const value = await condition();
    if (value) return value;
    await sleep(25);
  }
  throw new Error(`Gave up waiting for ${condition}`);
}

/** A folder that is removed after the test. Its name has a space and a quote, as users' do. */
export function scratchDir(finished = onTestFinished, prefix = "drover's test-") {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), prefix)));
  finished(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

/** A PATH with only the named programs on it, so that no test can reach an agent of this machine. */
export function toolbox(dir, programs) {
  const bin = join(dir, "bin");
  mkdirSync(bin, { recursive: true });
  for (const name of new Set(programs)) {
    const path = which(name, process.env);
    if (path && !existsSync(join(bin, name))) symlinkSync(path, join(bin, name));
  }
  return bin;
}

/** A `prefix` for `start`. CI runs as root, whose namespaces are made in another way. */
export const AS_ORDINARY_USER = ["/usr/bin/unshare", "--map-user=1000", "--map-group=1000"];

const TOOLS =
  "node npm git sh bash env cat sleep setsid mkdir rm ls cp mv touch grep sed yes dirname uname".split(
    " ",
  );

/**
 * A repository, a Drover home and a scripted agent, all of a test's own. After the test, the
 * journal and the machine must be sound, unless `sound: false` says that the test damages them.
 */
export function scratch(options = {}) {
  const { files = {}, config = {}, agent = {}, data, branch = "main", sound = true } = options;
  const finished = options.finished ?? onTestFinished;
  const dir = scratchDir(finished);
  const repo = join(dir, "repo");
  const home = join(dir, "drover");
  const env = {
    PATH: toolbox(dir, [...TOOLS, ...(options.tools ?? [])]),
    HOME: join(dir, "user"),
    DROVER_HOME: home,
    SCRATCH: dir,
    GIT_CONFIG_NOSYSTEM: "1",
    npm_config_update_notifier: "false",
    ...options.env,
  };
  const children = [];

  const s = {
    dir,
    repo,
    home,
    env,
    git: (...args) => s.gitIn(repo, ...args),
    gitIn: (cwd, ...args) =>
      execFileSync("git", args, { cwd, env, encoding: "utf8", stdio: "pipe" }).trim(),
    commit(changed, message = "More") {
      for (const [name, text] of Object.entries(changed)) write(join(repo, name), text);
      const options = { cwd: repo, env, encoding: "utf8", stdio: "pipe" };
      return execFileSync("/bin/sh", ["-ec", COMMIT, "sh", message], options).trim();
    },
    script(steps) {
      const entries = Object.entries(steps).map(([step, run]) => `"${step}": ${run}`);
      write(
        join(dir, "script.cjs"),
        `exports.steps = {${entries}};\nexports.data = ${JSON.stringify(data)};`,
      );
    },
    provider: (name) => ({
      command: [process.execPath, join(ROOT, "test/support/agent.cjs"), dir, name],
    }),
    /** What the agent was really given, counted outside the journal. */
    calls: (step) =>
      lines(join(dir, "calls.jsonl"))
        .map((line) => JSON.parse(line))
        .filter((call) => !step || call.step === step),
    checkouts: () => checkoutsIn(repo),
    checksRun: () => lines(join(env.HOME, ".cache", "checks.log")),
    hanging: () => until(() => existsSync(join(dir, "hanging"))),
    /** Under the journal's write lock, since a process that stopped with it would hold up all others. */
    suspend(pid) {
      const database = openDatabase(join(home, "journal.db"));
      database.transaction(() => process.kill(pid, "SIGSTOP"));
      database.close();
    },
    /** Starts Drover. `done` gives its exit code, its output and, under --json, its document. */
    start(args, { cwd = repo, stdin = "", env: extra, prefix = [] } = {}) {
      const [program, ...words] = [...prefix, process.execPath, DROVER, ...args];
      const child = spawn(program, words, { cwd, env: { ...env, ...extra } });
      children.push(child);
      child.stdin.on("error", () => {}).end(stdin);
      const out = { stdout: "", stderr: "" };
      for (const name of ["stdout", "stderr"]) {
        child[name].setEncoding("utf8").on("data", (text) => {
          out[name] += text;
        });
      }
      const done = new Promise((resolve) =>
        child.on("close", (code, signal) => resolve({ code, signal })),
      ).then((exit) => ({
        ...exit,
        ...out,
        json: args.includes("--json") && out.stdout ? JSON.parse(out.stdout) : null,
      }));
      return { child, done };
    },
    text: (...args) => s.start(args).done,
    drover: (...args) => s.start([...args, "--json"]).done,
    /** Runs a change, and gives its run with the exit code on it. */
    do: (...flags) => s.run("do", "Add a greeting", ...flags),
    async run(...args) {
      const { json, code } = await s.drover(...args);
      return { ...json, code };
    },
    latest: async () => (await s.drover("ls")).json.runs[0],
    history: async (id) => (await s.drover("change", "history", id)).json.history,
    shipped: (run, file) => s.git("show", `${run.branch}:${file}`),
    changed: (run) => s.git("diff", "--name-only", run.change.base.commit, run.branch).split("\n"),
  };

  write(join(env.HOME, ".gitconfig"), "[user]\nname = Tester\nemail = tester@example.invalid\n");
  mkdirSync(repo);
  s.git("init", "--quiet", `--initial-branch=${branch}`);
  if (files) s.commit({ "README.md": "A project.\n", "check.sh": CHECK, ...files }, "Start");
  s.script(agent);
  if (config) {
    const usual = {
      check: "sh check.sh",
      // Bubblewrap is not among the usual tools, and every run would have a note of that.
      sandbox: { checks: false },
      // Measuring runs the check many times over, so only the tests of that ask for it.
      proof: { strength_budget: "0s" },
      agent: { session: "mine", retry_delay: "0s" },
      providers: { mine: s.provider("mine") },
    };
    write(
      join(home, "config.yaml"),
      stringify(merge(usual, typeof config === "function" ? config(s) : config)),
    );
  }
  finished(async () => {
    for (const child of children) child.kill("SIGKILL");
    if (sound) await expectSound(s);
  });
  return s;
}

export const stepNames = (run) => run.steps.map(({ name }) => name);

export const noteCodes = (run) => run.notes.map(({ code }) => code);

/** The command or the flags that the command line's JSON gives for each of a reason's remedies. */
export const toType = ({ remedies = [] }) => remedies.map((it) => it.command ?? it.flags);

export const noteOf = (run, code) => run.notes.find((note) => note.code === code)?.message;
