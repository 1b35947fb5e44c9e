import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { lines, scratch } from "../support/scratch.ts";
import { NODES, START } from "./loop-agents.ts";

async function play(finished, env) {
  const s = scratch({
    agent: NODES,
    data: ["goal"],
    config: { sandbox: { checks: false } },
    finished,
  });
  const { signal } = await s.start(START, { env: env(s) }).done;
  const run = await s.run("resume", (await s.latest()).id);
  const copies = [
    run.files.ledger,
    run.files.directives,
    ...["rounds", "directives"].map((it) => join(run.files.records, `${it}.md`)),
  ];
  const outcome = {
    status: run.status,
    steps: run.steps.map(({ name, visit, outcome }) => `${name} ${visit} ${outcome}`),
    files: copies.map((path) => readFileSync(path, "utf8")),
    tampered: run.notes.some(({ code }) => code === "edge_tampered"),
    commits: s.git("log", "--format=%T", `main..${run.branch}`),
  };
  return { s, signal, outcome };
}

const cleanups = [];
afterAll(async () => {
  for (const cleanup of cleanups) await cleanup();
});
const clean = await play(
  (cleanup) => cleanups.unshift(cleanup),
  (s) => ({ DROVER_FAULT_LOG: join(s.dir, "faults") }),
);

// Just before a commit, an effect is done and unrecorded, which is what recovery must cope with.
// The sweep begins with the first round: the base and the worktree are made as for a change.
const all = lines(join(clean.s.dir, "faults"));
const points = all
  .slice(all.findIndex((point) => point.startsWith("agent.started#2")))
  .filter((point) =>
    /^(commit\.before#\d+ (?!turn\.(began|connected))|agent\.started|snapshot|ship\.committed)/.test(
      point,
    ),
  );

describe.concurrent("a loop resumes to the same ledger, archive and branch", () => {
  test.for(points)("after SIGKILL at %s", async (point, { onTestFinished }) => {
    const { s, signal, outcome } = await play(onTestFinished, () => ({
      DROVER_FAULT: point.split(" ")[0],
    }));
    expect([signal, outcome]).toEqual(["SIGKILL", { ...clean.outcome, status: "succeeded" }]);
    expect(s.calls().length).toBeLessThanOrEqual(point.startsWith("agent.started") ? 4 : 3);
  });
});
