import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { screenFile } from "../real/with-tmux.ts";
import { lines } from "../support/scratch.ts";
import { keepRunning } from "./keep-running.ts";

/** The operator may allow the edit, with 1. The push is for a person, who refuses it with 3. */
const SCREENS = ["claude-edit-80", "gemini-push-80"].map(screenFile);
const KEYS = "13";

const PATIENCE = 30;

async function within(seconds, condition) {
  for (let tries = 0; tries < seconds * 5 && !condition(); tries++) await sleep(200);
  return condition();
}

/** The panes that got any keys but the right ones, or of whose death the person was not told once. */
export const mistreated = (panes, told) =>
  panes
    .map(({ id, keys }) => ({ id, keys: keys(), deaths: deathsOf(id, told) }))
    .filter(({ keys, deaths }) => keys !== KEYS || deaths !== 1);

const deathsOf = (id, told) =>
  told.filter((it) => new RegExp(`${id}\\b`).test(it) && /gone|exited/.test(it)).length;

/** The operator of a tmux server, which is killed every few seconds, and the agents in its panes. */
export function startFleet(s, t, user, random) {
  const panes = [];
  const told = () => lines(join(s.dir, "told"));
  const endOperators = keepRunning(
    () => {
      const { child, done } = s.start(["operator", "start"]);
      return { done, stop: (signal) => child.kill(signal) && done };
    },
    () => 2000 + random() * 15_000,
  );

  async function repeat(isDone, ...args) {
    for (let tries = 0; tries < PATIENCE; tries++) {
      if (isDone(await user.command(...args))) return;
    }
    throw new Error(`${args.join(" ")} never worked`);
  }

  return {
    async pane(cwd) {
      const pane = await t.agent(SCREENS, { cwd });
      const { id, keys } = pane;
      panes.push(pane);
      await repeat(({ code }) => code === 0, "pane", "enrol", id, "--auto-answer");
      // Keys that a killed operator may have sent are never sent again, so then the person answers.
      if (!(await within(30, keys))) await repeat(keys, "pane", "answer", id, "Yes");
      await sleep(4000);
      await repeat(() => keys().length > 1, "pane", "answer", id, "no");
      if (random() < 0.5) t.tmux("kill-pane", "-t", id);
      else {
        const shell = t.tmux("display", "-p", "-t", id, "#{pane_pid}");
        process.kill(Number(lines(`/proc/${shell}/task/${shell}/children`)[0]), "SIGKILL");
      }
      await within(60, () => deathsOf(id, told()));
    },
    async end() {
      const kills = (await endOperators()).length;
      t.tmux("kill-window", "-a", "-t", "work:0");
      return { kills, panes: panes.length, mistreated: mistreated(panes, told()) };
    },
  };
}
