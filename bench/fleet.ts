import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { packageFile } from "../src/adapters/files/package-file.ts";
import { hookSettings } from "../src/adapters/tmux/hooks.ts";
import { listPanes } from "../src/adapters/tmux/panes.ts";
import { Tmux } from "../src/adapters/tmux/tmux.ts";
import { loadConfig } from "../src/app/config/load.ts";
import { openApp } from "../src/app/open.ts";
import { KINDS } from "../src/features/all.ts";
import { fleetId, fleetState, tellFleet } from "../src/features/fleet/fleet.ts";
import { Survey } from "../src/features/fleet/survey.ts";
import { invariant } from "../src/kernel/errors.ts";
import { shellWord } from "../src/kernel/text.ts";
import { DROVER, median, ratio, Sandpit, timedMs } from "./measure.ts";

const PANES = 100;
const TICKS = 21;
const QUESTIONS = 9;

const screen = (name: string): string =>
  shellWord(packageFile("test", "fleet", "screens", `${name}.txt`));

/** One tick over a hundred real panes, and the time from an agent's hook to its answer among them. */
export async function fleet(): Promise<void> {
  const pit = new Sandpit();
  const { env, dir, repo } = pit;
  const socket = join(dir, "tmux");
  const tmux = (...args: string[]): string =>
    execFileSync("tmux", ["-u", "-S", socket, "-f", "/dev/null", ...args], {
      env,
      encoding: "utf8",
    });
  const judged = join(dir, "judged");
  const config = {
    agent: { session: "judge" },
    providers: { judge: { command: ["touch", judged] } },
  };
  pit.write("home/config.yaml", JSON.stringify(config));
  const idle = `cat ${screen("claude-open-50")}`;
  const hook = hookSettings("claude").PermissionRequest?.[0]?.hooks[0]?.command;
  // A shell is in front of each, so each has its processes walked.
  const agent = pit.write(
    "claude",
    `stty -icanon -echo; n=0
while ${idle}; key=$(dd bs=1 count=1 2>/dev/null); [ -n "$key" ]; do
  n=$((n + 1)); : > asked-$n; ${hook}
  clear; cat ${screen("claude-edit-80")}; dd bs=1 count=1 of=answered-$n 2>/dev/null; clear
done\n`,
  );
  const pane = ["-c", repo, "--", "sh", "-c", 'sh "$0"; exec sh', agent];
  tmux("new-session", "-d", "-x", "120", "-y", "40", ...pane);
  try {
    for (let n = 1; n < PANES; n++) tmux("new-window", "-d", ...pane);
    await sleep(1000);
    const app = openApp({ kinds: KINDS, cwd: repo, env });
    const survey = new Survey(app, await loadConfig(env, null));
    for (const found of await listPanes(new Tmux(socket, env))) {
      const enrolment = await survey.enrolment(found, { autoAnswer: true });
      await tellFleet(app, socket, { type: "enrol", enrolment, spawned: false });
    }
    const tick = async (): Promise<number> => {
      const began = performance.now();
      await app.engine.drive(fleetId(socket), { command: { type: "tick" }, skipTimers: true });
      return performance.now() - began;
    };
    await tick();
    const [ticks, bare]: [number[], number[]] = [[], []];
    for (let n = 0; n < TICKS; n++) {
      ticks.push(await tick());
      bare.push(timedMs(() => tmux("list-panes", "-a")));
    }
    const { entries } = await fleetState(app, socket);
    const read = Object.values(entries).filter(({ seen }) => seen.agent === "idle");
    invariant(
      read.length === PANES && !existsSync(judged),
      "a tick missed a pane, or called a model",
    );
    const [ms, bareMs] = [median(ticks), median(bare)];
    console.log(
      `A tick over ${PANES} panes takes ${ms.toFixed(0)} ms, ${ratio(ms, bareMs)} bare \`tmux list-panes -a\` calls of ${bareMs.toFixed(1)} ms, and no model call.\n`,
    );

    const delays = await answerDelays(pit, socket, () => tmux("send-keys", "-t", "%0", "x"));
    console.log(
      `From a question's hook to its answer, among those panes: ${median(delays).toFixed(0)} ms, and at worst ${Math.max(...delays).toFixed(0)} ms of ${QUESTIONS}.\n`,
    );
  } finally {
    tmux("kill-server");
  }
}

async function answerDelays(
  { env, repo }: Sandpit,
  socket: string,
  ask: () => void,
): Promise<number[]> {
  const operator = spawn(process.execPath, [DROVER, "operator", "start", "--tmux-socket", socket], {
    env,
  });
  let said = "";
  operator.stderr.on("data", (text: Buffer) => {
    said += text;
  });
  const until = async (what: () => boolean): Promise<void> => {
    for (let waited = 0; !what(); waited += 20) {
      invariant(waited < 30_000, `the operator did not answer:\n${said}`);
      await sleep(20);
    }
  };
  try {
    await until(() => said.includes("tick #"));
    const delays: number[] = [];
    for (let n = 1; n <= QUESTIONS; n++) {
      const [asked, answered] = [join(repo, `asked-${n}`), join(repo, `answered-${n}`)];
      // Each question finds the operator at rest.
      await sleep(4000);
      ask();
      await until(() => existsSync(answered) && readFileSync(answered, "utf8") === "1");
      delays.push(statSync(answered).mtimeMs - statSync(asked).mtimeMs);
    }
    return delays;
  } finally {
    operator.kill("SIGTERM");
    await once(operator, "exit");
  }
}
