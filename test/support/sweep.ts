import { join } from "node:path";
import { expect } from "vitest";
import { lines, scratch } from "./scratch.ts";

// Its replies depend on the prompt and the files alone, so a repeated turn gives the same result.
const agent = {
  apply: (t) => t.apply(t.prompt.includes("<findings>") ? "hello, world\n" : "hello\n"),
  review: (t) =>
    t.data.rework && t.sh("cat greeting.txt") === "hello\n"
      ? t.review("Greet the world")
      : t.review(),
};

export const SCENARIOS = {
  light: { flags: [], options: { agent, data: { rework: false } } },
  "full, with rework, a hook and memory": {
    flags: ["--full"],
    options: {
      agent,
      data: { rework: true },
      files: { "docs/memory/index.md": "Nothing yet.\n" },
      config: { stage_hooks: { review: { post: 'echo ran >> "$SCRATCH/hook.log"' } } },
      // Here nothing dies with Drover, so recovery itself must end what is left.
      env: { DROVER_NO_NAMESPACE: "1" },
    },
  },
};

/** What must not depend on whether, or where, Drover was killed. */
function outcome(s, run) {
  return {
    status: run.status,
    steps: run.steps.map(({ name, visit, outcome }) => `${name} ${visit} ${outcome}`),
    progress: run.change.progress,
    iterations: run.change.reviewIterations,
    proved: run.change.proof.commit === s.git("rev-parse", run.branch) && run.change.proof.verdict,
    tree: s.git("rev-parse", `${run.branch}^{tree}`),
    commits: s.git("rev-list", "--count", `main..${run.branch}`),
    worktrees: s.checkouts().length,
    checkout: s.git("status", "--porcelain"),
    hookRuns: lines(join(s.dir, "hook.log")).length,
    conversations: new Set(s.calls().map(({ session }) => session)).size,
  };
}

/** Runs a scenario undisturbed, and lists the fault points that it passes. */
export async function cleanRun({ flags, options }, finished) {
  const s = scratch({ ...options, finished });
  const log = join(s.dir, "faults.log");
  const { json } = await s.start(["do", "Add a greeting", ...flags, "--json"], {
    env: { DROVER_FAULT_LOG: log },
  }).done;
  return {
    points: lines(log),
    outcome: outcome(s, json),
    calls: s.calls().length,
    checks: s.checksRun().length,
  };
}

/** Kills Drover at a point, and again at each of `during` as it recovers. Then lets it finish. */
export async function expectSameAfterKill(
  { flags, options },
  clean,
  { point, during = [], finished },
) {
  const s = scratch({ ...options, finished });
  const killedAt = async (target, args) => {
    const { signal } = await s.start(args, { env: { DROVER_FAULT: target.split(" ")[0] } }).done;
    expect(signal, `${target} was reached`).toBe("SIGKILL");
  };
  await killedAt(point, ["do", "Add a greeting", ...flags]);
  const { id } = await s.latest();
  for (const target of during) await killedAt(target, ["resume", id]);

  const run = await s.run("resume", id);
  expect(outcome(s, run)).toEqual(clean.outcome);
  // Only what was in flight at the kill may have run twice, and a turn that had exited never does.
  const turnCut = /^agent\.started/.test(point) || during.length > 0;
  expect(s.calls().length - clean.calls).toBeLessThanOrEqual(turnCut ? 1 : 0);
  const checkCut = /^commit\.before.* (proof\.taken|step\.ended)/.test(point);
  expect(s.checksRun().length - clean.checks).toBeLessThanOrEqual(checkCut ? 1 : 0);
}

/** The whole of each sweep takes longer than CI has. */
export const SWEEPS_ALL = process.env.DROVER_SWEEP === "all";

/**
 * The points that a sweep kills at. Most are the two sides of a journal commit, and of those it takes
 * a sample. The stride is odd, so that both sides are in it.
 */
export function swept(points) {
  let commits = 0;
  return points.filter(
    (point) => SWEEPS_ALL || !point.startsWith("commit.") || commits++ % 7 === 0,
  );
}
