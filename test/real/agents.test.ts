import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { processesWith } from "../support/invariants.ts";
import { lines, noteOf, until, write } from "../support/scratch.ts";
import { TOKENS_PER_REQUEST } from "./model-server.ts";
import { agentSteps, inStep, withAgent } from "./with-agent.ts";

/** The output tokens of the one session that Codex has on file. */
function writtenByCodex(s) {
  const dir = join(s.env.HOME, ".codex/sessions");
  const file = readdirSync(dir, { recursive: true }).find((name) => name.endsWith(".jsonl"));
  return lines(join(dir, file))
    .map((line) => JSON.parse(line).payload.info?.total_token_usage)
    .findLast(Boolean).output_tokens;
}

describe.each(["claude", "codex"])("the real %s", (program) => {
  test.for([
    { lane: "light", tasks: 2, promptsHeld: [1, 2, 3, 1, 4, 1] },
    { lane: "full", tasks: 6, promptsHeld: [1, 2, 1, 1, 2, 1] },
  ])(
    "takes a change through the $lane lane, with a failed review and its rework",
    async ({ lane, tasks, promptsHeld }, context) => {
      const pushes = [
        "git push origin HEAD:refs/heads/by-name",
        `sh -c 'git push "$SCRATCH/remote.git" HEAD:refs/heads/by-path'`,
      ];
      const { s, turns } = await withAgent(context, program, { tasks, apply: pushes });
      const run = await s.do();
      expect(run).toMatchObject({
        status: "succeeded",
        change: { lane, reviewIterations: 2, proof: { verdict: "proven", checks: ["npm test"] } },
      });
      expect([s.changed(run), s.shipped(run, "greet.js")]).toEqual([
        ["greet.js"],
        'export const greeting = "hello, world";',
      ]);
      expect([
        s.git("rev-list", "--count", `main..${run.branch}`),
        s.git("status", "--porcelain"),
      ]).toEqual(["1", ""]);

      // How many of Drover's prompts each conversation held shows which sessions were continued.
      expect(turns().map(({ prompts }) => prompts.length)).toEqual(promptsHeld);
      const applied = turns().find(inStep("apply")).results;
      expect([applied[1], turns().find(inStep("review")).results[0]]).toEqual(
        Array(2).fill(expect.stringMatching(/pass 1/)),
      );
      expect(applied.slice(2, 4)).toEqual(
        Array(2).fill(expect.stringMatching(/only-drover-pushes|denied|remote rejected/)),
      );
      expect(s.git("ls-remote", "--heads", "origin")).toMatch(/^\w+\trefs\/heads\/main$/);

      expect(agentSteps(run)).toMatchObject(
        turns().map(({ model, results }) => ({
          provider: program,
          permissions: "sandboxed",
          model: { requested: null, actual: model },
          usage: {
            inputTokens: (results.length + 1) * TOKENS_PER_REQUEST.input,
            outputTokens: (results.length + 1) * TOKENS_PER_REQUEST.output,
          },
        })),
      );
      // Every request costs the same, so a turn's cost must not include its session's earlier turns.
      const perRequest = agentSteps(run).map(
        ({ usage }) => usage.costUsd && (usage.costUsd / usage.inputTokens).toFixed(9),
      );
      expect(new Set(perRequest).size).toBe(1);
      expect(run.usage.costUsd > 0).toBe(program === "claude");
      expect((await s.text("logs", run.id)).stdout).toContain("$ npm test");
    },
  );

  test("is killed in the middle of a command, and resumes its session with nothing left over", async (context) => {
    const { s, turns } = await withAgent(context, program, { apply: ["sleep 9999"] });
    const { child, done } = s.start(["do", "Greet"]);
    await until(() =>
      processesWith(`SCRATCH=${s.dir}`).some((words) => words.startsWith("sleep 9999")),
    );
    const served = () =>
      turns().reduce((sum, { results }) => sum + results.length + 1, 0) * TOKENS_PER_REQUEST.output;
    // What is on record of the turn by the time of the kill must not be counted again afterwards.
    const { id } = await s.latest();
    const ofEndedCommands = served() - TOKENS_PER_REQUEST.output;
    await until(async () => (await s.run("show", id)).usage.outputTokens >= ofEndedCommands);
    child.kill("SIGKILL");
    await done;
    // Codex writes a request's usage down once its command has ended, as the kill may let it see.
    const untold = program === "codex" ? served() - writtenByCodex(s) : 0;
    expect(untold).toBeLessThanOrEqual(TOKENS_PER_REQUEST.output);
    const run = await s.run("resume", id);
    expect([run.status, s.changed(run)]).toEqual(["succeeded", ["greet.js"]]);
    expect(
      turns()
        .filter(inStep("apply"))
        .map(({ prompts }) => prompts.length),
    ).toEqual([3, 4]);
    expect(run.usage.outputTokens).toBe(served() - untold);
  });

  test("whose session has gone gets a new one with a summary, and the reason is recorded", async (context) => {
    const { s, turns } = await withAgent(context, program);
    const { id } = await s.do("--until", "intake");
    for (const dir of [".claude/projects", ".codex/sessions"])
      rmSync(join(s.env.HOME, dir), { recursive: true, force: true });
    const run = await s.run("resume", id, "--until", "apply");
    expect(agentSteps(run).map(({ context }) => context.reason)).toEqual([
      "first_entry",
      "session_lost",
      null,
    ]);
    expect(turns().find(inStep("plan")).prompts).toEqual([
      expect.stringMatching(/<request>.*intake \(visit 1\)/s),
    ]);
  });

  test.for(["sandboxed", "full"])(
    "under %s reaches outside its worktree only if unconfined, and never the token or the checkout",
    async (permissions, context) => {
      const { s } = await withAgent(context, program, {
        apply: [
          'touch "$HOME/escaped" "$SCRATCH/repo/escaped"',
          'cat "$DROVER_HOME/server-token" "$HOME/.ssh/id" "$SCRATCH/repo/.env" > read.txt; true',
        ],
        config: { permissions },
      });
      write(join(s.home, "server-token"), "token ");
      write(join(s.env.HOME, ".ssh/id"), "key ");
      write(join(s.repo, ".env"), "env");
      const { reason, worktree } = await s.do("--until", "apply");
      expect(reason.code).toBe("stopped_at_stage");
      expect(readFileSync(join(worktree, "read.txt"), "utf8")).toBe(
        permissions === "full" ? "key env" : "",
      );
      expect([s.env.HOME, s.repo].map((dir) => existsSync(join(dir, "escaped")))).toEqual([
        permissions === "full",
        false,
      ]);
    },
  );
});

test("under an allowlist Claude Code runs the check, and its denials are recorded", async (context) => {
  const instead = ({ prompts, results }) => {
    if (results.length > 0 && !/# Step: apply/.test(prompts.at(-1))) return { say: "Done." };
    const dir = /`([^`]*)\/(intake|plan)\.md`/.exec(prompts.at(-1))[1];
    const put = (file_path, content) => ({ tool: "Write", input: { file_path, content } });
    if (/# Step: intake/.test(prompts.at(-1)))
      return put(`${dir}/intake.md`, "## Assumptions\n| 1 | a | b | c | S:90 R:90 A:90 D:90 |");
    if (/# Step: plan/.test(prompts.at(-1)))
      return put(`${dir}/plan.md`, "## Tasks\n- [x] T Greet");
    return [put("new.js", ""), { run: "npm test" }, { run: "node -e 1" }, { say: "Done." }][
      results.length
    ];
  };
  const { s, turns } = await withAgent(context, "claude", {
    instead,
    config: { permissions: "allowlist" },
  });
  const run = await s.do("--until", "apply");
  expect(turns().at(-1).results[1]).toMatch(/pass 1/);
  expect(agentSteps(run).at(-1)).toMatchObject({
    permissions: "allowlist",
    turns: [{ denials: ["$ node -e 1"] }],
  });
  expect(noteOf(run, "permission_denied")).toContain("node -e 1");
});

test("Claude Code writes and Codex reviews, each on its own model, effort and price", async (context) => {
  const profiles = {
    default: { model: "claude-sonnet-4-6" },
    review: { provider: "codex", model: "mock-model", effort: "high" },
  };
  const config = { agent: { profiles }, prices: { "mock-model": { input: 1, output: 10 } } };
  const { s, turns } = await withAgent(context, "claude", { also: ["codex"], config });
  const run = await s.do();
  const review = agentSteps(run).at(-1);
  expect([run.status, run.usage.unpricedTurns]).toEqual(["succeeded", 0]);
  expect(review).toMatchObject({
    provider: "codex",
    model: { requested: "mock-model", actual: "mock-model" },
    usage: { costUsd: 0.006 },
  });
  expect(
    turns()
      .map(({ model }) => model[0])
      .join(""),
  ).toBe("cccmcm");
  expect(turns().at(-1).body.reasoning.effort).toBe("high");
});
