import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { flow, graphOf } from "../support/flow.ts";
import { lines } from "../support/scratch.ts";
import { swept } from "../support/sweep.ts";

const script = (name) =>
  `${name} [script="echo ${name} >> \\"$SCRATCH/ran.log\\"; touch ${name}", idempotent=true]`;

// One branch at a time, so that every run passes the same fault points in the same order.
const BODY = `gate [shape=hexagon] fork [shape=component, max_parallel=1] join [shape=tripleoctagon]
  sub [shape=house, stack.child_workflow="child.dot"] ${script("left")} right;
  start -> gate -> fork  fork -> left -> join  fork -> right -> join  join -> sub -> exit`;

const OPTIONS = {
  beside: { "child.dot": graphOf(`${script("inner")} start -> inner -> exit`) },
  agent: { right: (t) => t.write("right", "") },
};

/** Starts the workflow and answers its gate, each under its own environment, and then sees it to its end. */
async function play(finished, envs) {
  const s = flow(BODY, { ...OPTIONS, finished });
  const signals = [(await s.start(["run", s.file], { env: envs(s).run }).done).signal];
  const { id } = await s.latest();
  if (signals[0]) await s.run("resume", id);
  signals.push((await s.start(["answer", id, "fork"], { env: envs(s).answer }).done).signal);
  let run = await s.run("resume", id);
  if (run.question) run = await s.run("answer", id, "fork");
  const outcome = {
    status: run.status,
    steps: run.steps.map(({ name, visit, outcome }) => `${name} ${visit} ${outcome}`),
    children: run.children.length,
    tree: s.git("rev-parse", `${run.branch}^{tree}`),
    worktrees: s.checkouts().length,
    scripts: lines(join(s.dir, "ran.log")),
  };
  return { s, signals, outcome };
}

const cleanups = [];
afterAll(async () => {
  for (const cleanup of cleanups) await cleanup();
});
const logTo = (s, name) => ({ DROVER_FAULT_LOG: join(s.dir, `${name}.faults`) });
const clean = await play(
  (cleanup) => cleanups.unshift(cleanup),
  (s) => ({ run: logTo(s, "run"), answer: logTo(s, "answer") }),
);
const points = ["run", "answer"].flatMap((command) =>
  swept(lines(join(clean.s.dir, `${command}.faults`))).map((point) => ({ command, point })),
);

describe.concurrent("a workflow with a gate, a fan-out and a sub-workflow resumes to the same result", () => {
  test.for(points)(
    "after SIGKILL in $command at $point",
    async ({ command, point }, { onTestFinished }) => {
      const { s, signals, outcome } = await play(onTestFinished, () => ({
        [command]: { DROVER_FAULT: point.split(" ")[0] },
      }));
      expect(signals).toContain("SIGKILL");
      expect(outcome).toEqual({
        ...clean.outcome,
        status: "succeeded",
        scripts: ["left", "inner"],
      });
      expect(s.calls().length).toBeLessThanOrEqual(point.startsWith("agent.started") ? 2 : 1);
    },
  );
});
