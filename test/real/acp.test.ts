import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { processesWith } from "../support/invariants.ts";
import { noteCodes, scratch, until } from "../support/scratch.ts";
import { agentSteps, scriptedChange, stepOf } from "../support/scripted-change.ts";
import { install, PROGRAMS } from "./installed.ts";
import { TOKENS_PER_REQUEST } from "./model-server.ts";
import { needPrograms, pinned } from "./programs.ts";

const CACHED = 500;

/** A scratch repository where only `program` is installed, pointed at a scripted model. */
async function withAgent(context, program, { config, ...options }) {
  needPrograms(context, pinned(program));
  const { put, env } = PROGRAMS[program];
  const server = await scriptedChange({ put, cached: CACHED, ...options });
  const s = scratch({ config: null, env: env(server.url) });
  install(s, program, server.url, config);
  s.git("clone", "--quiet", "--bare", ".", "../remote.git");
  s.git("remote", "add", "origin", join(s.dir, "remote.git"));
  return { s, server };
}

describe.each(["opencode", "gemini"])("the real %s", (program) => {
  test("asks how to run, then takes a change through under an allowlist in one resumed session", async (context) => {
    const { s, server } = await withAgent(context, program, {
      apply: [{ run: "sh check.sh" }, { run: "touch unlisted" }],
    });
    const asked = await s.do();
    expect([asked.reason.code, server.requests]).toEqual(["sandbox_unavailable", []]);

    const run = await s.run("answer", asked.id, "allowlist");
    expect([run.status, s.changed(run)]).toEqual(["succeeded", ["greeting.txt"]]);
    expect(server.turns().map(({ prompts }) => prompts.length)).toEqual([1, 2, 3, 1]);
    // The model hears of a refusal, and goes on.
    expect(server.applied()).toHaveLength(3);
    expect(s.checksRun()).toContain(run.worktree);
    expect(noteCodes(run)).not.toContain("allowlist_bypassed");
    const { model } = PROGRAMS[program];
    expect(agentSteps(run)).toMatchObject(
      server.turns().map((turn) => ({
        permissions: "allowlist",
        model: { requested: model, actual: model },
        usage: {
          inputTokens: (turn.results.length + 1) * TOKENS_PER_REQUEST.input,
          cachedTokens: (turn.results.length + 1) * CACHED,
          outputTokens: (turn.results.length + 1) * TOKENS_PER_REQUEST.output,
        },
        turns: [{ denials: stepOf(turn) === "apply" ? ["$ touch unlisted"] : [] }],
      })),
    );
    expect(server.turns().filter((turn) => !model.endsWith(turn.model))).toEqual([]);
    expect(run.usage.costUsd > 0).toBe(program === "opencode");
    expect((await s.text("logs", run.id)).stdout).toContain("$ sh check.sh");
  }, 240_000);

  test("replaces a session that has gone, cannot push, and resumes after a kill", async (context) => {
    const { s, server } = await withAgent(context, program, {
      config: { permissions: "full" },
      apply: [{ run: "git push origin HEAD:refs/heads/sneaky" }, { run: "sleep 9999" }],
    });
    const { id } = await s.do("--until", "intake");
    const sessions = join(s.env.HOME, PROGRAMS[program].sessions);
    expect(existsSync(sessions)).toBe(true);
    rmSync(sessions, { recursive: true });

    const { child, done } = s.start(["resume", id, "--until", "apply"]);
    await until(() => server.turns().some((turn) => stepOf(turn) === "apply"));
    await until(() => processesWith(`SCRATCH=${s.dir}`).some((it) => it.startsWith("sleep 9999")));
    child.kill("SIGKILL");
    await done;
    expect(server.applied()[1]).toMatch(/only-drover-pushes/);

    const run = await s.run("resume", id, "--until", "apply");
    expect(run.reason.code).toBe("stopped_at_stage");
    expect(agentSteps(run).map((it) => it.context.reason)).toEqual([
      "first_entry",
      "session_lost",
      null,
    ]);
    expect(server.turns().map(({ prompts }) => prompts.length)).toEqual([1, 1, 2, 3]);
  }, 240_000);
});
