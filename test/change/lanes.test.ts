import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { lines, noteCodes, scratch, stepNames, write } from "../support/scratch.ts";
import { conversations, failsOnce, roles } from "./scripts.ts";

const memory = { "docs/memory/index.md": "Nothing yet.\n" };

test("one sentence becomes one checked commit on a branch, and the checkout is untouched", async () => {
  const s = scratch();
  const before = [s.git("rev-parse", "HEAD"), readFileSync(join(s.repo, ".git/index"))];
  const run = await s.do();
  expect(run).toMatchObject({
    code: 0,
    kind: "change",
    status: "succeeded",
    reason: null,
    children: [],
  });
  expect(stepNames(run)).toEqual([
    "worktree",
    "baseline",
    "intake",
    "plan",
    "apply",
    "proof",
    "review",
    "ship",
  ]);
  expect(run.change).toMatchObject({
    lane: "light",
    reviewIterations: 1,
    pr: null,
    progress: {
      intake: "done",
      apply: "done",
      review: "done",
      hydrate: "done",
      ship: "done",
      "review-pr": "skipped",
    },
    proof: { commit: s.git("rev-parse", run.branch), verdict: "proven", findings: [] },
  });
  expect(s.git("log", "--format=%an: %s", `main..${run.branch}`)).toBe(
    "Tester: feat: add a greeting",
  );
  expect(s.git("log", "-1", "--format=%b", run.branch)).toMatch(
    /People want one.*A greeting file.*Add a greeting.*`sh check.sh` passed/s,
  );
  expect(s.changed(run)).toEqual(["greeting.txt"]);
  expect([s.git("rev-parse", "HEAD"), readFileSync(join(s.repo, ".git/index"))]).toEqual(before);
  expect(s.git("status", "--porcelain", "--ignored")).toBe("");
  expect(s.checksRun()).not.toContain(run.worktree);

  s.git("switch", "--quiet", run.branch);
  expect(readFileSync(join(s.repo, "greeting.txt"), "utf8")).toBe("hello\n");
});

test("the lanes make the same moves and documents, and differ only in who does the work", async () => {
  const results = {};
  for (const lane of ["light", "full"]) {
    const s = scratch({ agent: failsOnce, files: memory, config: roles });
    const run = await s.do(`--${lane}`);
    const history = lines(run.files.history).map((line) => JSON.parse(line));
    expect(history.filter(({ event }) => event === "weight")).toMatchObject([
      { lane, by: "flag", task_count: 2 },
    ]);
    const { progress, plan, stage_metrics, ...rest } = parse(
      readFileSync(run.files.status, "utf8"),
    );
    results[lane] = {
      s,
      run,
      same: {
        moves: history.flatMap((it) => (it.stage ? `${it.stage} ${it.action ?? it.result}` : [])),
        documents: [run.files.intake, run.files.plan].map((file) => readFileSync(file, "utf8")),
        status: [progress, plan, Object.keys(rest)],
        entries: Object.entries(stage_metrics).map(([stage, it]) => `${stage} ${it.iterations}`),
        changed: s.changed(run),
      },
    };
  }
  const { light, full } = results;
  expect(full.same).toEqual(light.same);
  expect(light.same.changed).toEqual(["docs/memory/greeting.md", "greeting.txt"]);
  expect(light.same.moves).toEqual([
    ...[
      "intake enter",
      "apply enter",
      "review enter",
      "review failed",
      "apply re-entry",
      "review re-entry",
    ],
    ...["review passed", "hydrate enter", "ship enter", "review-pr enter"],
  ]);
  expect(conversations(light.s)).toEqual([
    ...["intake mine - #1", "plan mine - #1", "apply mine - #1", "review critic keen #2"],
    ...["apply mine - #1", "review critic keen #3", "hydrate mine - #1"],
  ]);
  expect(conversations(full.s)).toEqual([
    ...["intake mine - #1", "plan mine - #1", "apply worker strong #2", "review critic keen #3"],
    ...["apply worker strong #2", "review critic keen #4", "hydrate worker cheap #5"],
  ]);

  const contexts = full.run.steps.flatMap(({ name, context }) =>
    context ? [[name, ...Object.values(context)]] : [],
  );
  expect(contexts).toEqual([
    ["intake", "full", "change", false, "first_entry"],
    ["plan", "full", "change", true, null],
    ["apply", "full", "apply", false, "first_entry"],
    ["review", "truncate", null, false, "fresh_by_design"],
    ["apply", "full:delta", "apply", true, null],
    ["review", "truncate", null, false, "fresh_by_design"],
    ["hydrate", "full", "hydrate", false, "first_entry"],
  ]);
  const [first, again] = full.s.calls("apply").map(({ prompt }) => prompt);
  expect(first).toMatch(/<request>\nAdd a greeting.*plan \(visit 1\).*T002 Do a part/s);
  expect(again).toMatch(
    /^Since your last turn:\n\n- proof .*\n- review \(visit 1\): failed.*It is too curt/,
  );
  expect(again).not.toMatch(/<request>|plan \(visit/);
  expect(light.s.calls("plan")[0].prompt).toMatch(/^# Step: plan/);
  // Hydrate changed the tree, so what ships was checked again.
  expect(stepNames(light.run).slice(-3)).toEqual(["hydrate", "proof", "ship"]);
});

test("a plan that is there already is used, and the lane cannot be changed midway", async () => {
  const s = scratch();
  const stopped = await s.do("--until", "intake");
  expect(stopped).toMatchObject({
    code: 3,
    status: "waiting",
    reason: { code: "stopped_at_stage" },
  });
  write(join(stopped.files.intake, "../plan.md"), `## Tasks\n${"- [ ] T000 Mine\n".repeat(7)}`);
  expect((await s.run("resume", stopped.id, "--until", "apply")).change.lane).toBe("full");
  expect((await s.drover("resume", stopped.id, "--light")).json.error.code).toBe("lane_fixed");
  expect((await s.run("resume", stopped.id)).status).toBe("succeeded");
  expect(s.calls("plan")).toEqual([]);
});

test("hydrate may change only the memory folder", async () => {
  const hydrate = (t) => {
    t.hydrate();
    t.write("greeting.txt", "unreviewed\n");
  };
  const s = scratch({ files: memory, agent: { hydrate } });
  const run = await s.do();
  expect([s.shipped(run, "greeting.txt"), s.shipped(run, "docs/memory/greeting.md")]).toEqual([
    "hello",
    "It greets.",
  ]);
  expect(noteCodes(run).slice(-2)).toEqual(["edits_set_aside", "index_hand_written"]);
});

test("a run keeps the config and the prompts that it started with", async () => {
  const s = scratch({ files: { ".drover/prompts/plan.md": "Our way to plan, in {{dir}}.\r\n" } });
  const { id, files } = await s.do("--until", "intake");
  s.commit({ ".drover/prompts/plan.md": "Changed.", ".drover/config.yaml": "check: exit 1" });
  expect((await s.run("resume", id)).status).toBe("succeeded");
  expect(s.calls("plan")[0].prompt).toBe(`Our way to plan, in ${join(files.intake, "..")}.\n`);
  expect(existsSync(join(s.repo, "greeting.txt"))).toBe(false);
});
