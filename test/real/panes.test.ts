import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "smol-toml";
import { describe, expect, test } from "vitest";
import { noteCodes, scratch, until, write } from "../support/scratch.ts";
import { install, PROGRAMS } from "./installed.ts";
import { startModelServer } from "./model-server.ts";
import { needPrograms, pinned } from "./programs.ts";
import { withTmux } from "./with-tmux.ts";

// The real terminal UIs, against a scripted model.

const TASK = "1. TASK: add a cache.\n\n2. Test it, with 'quotes' and $(no command).";

const options = ["Redis", "In memory"].map((label) => ({ label, description: `Use ${label}` }));
const question = { question: "Where should the cache live?", header: "Cache", options };
const WRITE = `node -e "require('fs').writeFileSync('made.txt','x')"`;

const STEPS = {
  claude: [
    { run: WRITE },
    { tool: "AskUserQuestion", input: { questions: [{ ...question, multiSelect: false }] } },
  ],
  codex: [
    {
      tool: "exec_command",
      input: {
        cmd: WRITE,
        login: false,
        sandbox_permissions: "require_escalated",
        justification: "May I?",
      },
    },
    { tool: "request_user_input", input: { questions: [{ ...question, id: "cache" }] } },
  ],
};

const judge = () => '{"class": "strategic", "option": "In memory", "reason": "It is simple."}';

async function withProgram(
  context,
  program,
  { script, provider, trusted = true, permissions = "full" },
) {
  needPrograms(context, pinned(program));
  const server = await startModelServer({ isPrompt: (text) => text.includes("TASK"), script });
  context.onTestFinished(server.close);
  const { env, model, settings } = PROGRAMS[program];
  const s = scratch({
    agent: { operator: judge },
    env: env(server.url),
    finished: context.onTestFinished,
  });
  install(s, program, server.url, {
    ...{ permissions, sandbox: { checks: false } },
    agent: { session: program, profiles: { operator: { provider: "judge" } } },
    providers: { [program]: { model, ...provider }, judge: s.provider("judge") },
  });
  const projects = (it) => (trusted ? { projects: { [s.repo]: it } } : {});
  const claude = {
    hasCompletedOnboarding: true,
    theme: "dark",
    ...projects({ hasTrustDialogAccepted: true }),
  };
  write(join(s.env.HOME, ".claude.json"), JSON.stringify(claude));
  // Claude Code writes this when its user accepts its warning. Root is not offered that mode.
  const accepted = { skipDangerousModePermissionPrompt: true };
  write(join(s.env.HOME, ".claude/settings.json"), JSON.stringify(accepted));
  if (program === "codex") {
    const [file, own] = settings(server.url);
    const features = { ...own.features, default_mode_request_user_input: true };
    write(
      join(s.env.HOME, file),
      stringify({ ...own, features, ...projects({ trust_level: "trusted" }) }),
    );
  }
  return { s, server, t: withTmux(context, s) };
}

describe.each(["claude", "codex"])("%s", (program) => {
  test.concurrent("is trusted by a person, takes a task of several lines, is answered twice and finishes", async (context) => {
    const script = ({ results, tools }) =>
      (tools.length > 0 && STEPS[program][results.length]) || { say: "All finished." };
    const command = [program, ...(program === "claude" ? ["--permission-mode", "default"] : [])];
    const { s, server, t } = await withProgram(context, program, {
      script,
      provider: { command },
      trusted: false,
    });
    const { pane } = await s.run("pane", "open", "--auto-answer");
    await t.shows(pane, /Trust this folder/);
    const operator = await t.operate();
    await until(() => operator.said.includes("can't determine answer for 'Trust this folder?'"));
    expect((await s.run("pane", "answer", pane, program === "claude" ? "Yes" : "Trust")).code).toBe(
      0,
    );
    await t.shows(pane, /for shortcuts/);

    expect((await s.run("pane", "send", pane, TASK)).error).toBe(undefined);
    await t.shows(pane, /All finished/);
    const last = server.requests.findLast(({ results }) => results.length === 2);
    expect([last.prompts.map((it) => it.trim()), last.results[1]]).toEqual([
      [TASK],
      expect.stringContaining("In memory"),
    ]);
    expect(existsSync(join(s.repo, "made.txt"))).toBe(true);
    await until(() =>
      /auto-answered '.*made\.txt.*auto-picked strategic 'Where should/s.test(operator.said),
    );
    // The hooks woke it each time, with no tick but the first.
    expect((await s.run("operator", "state")).tick).toBe(1);
  });

  test.concurrent("asks before it works in a pane, if its user has not trusted the repository", async (context) => {
    const { s, server, t } = await withProgram(context, program, {
      script: () => ({ say: "Done." }),
      provider: { driver: "pane" },
      trusted: false,
    });
    s.commit({
      "flow.dot": `digraph { start [shape=Mdiamond] exit [shape=Msquare] a [prompt="TASK"] start -> a -> exit }`,
    });
    const { done } = s.start(["run", "flow.dot"]);
    await t.shows(await t.worker(), /Trust this folder/);
    await s.run("cancel", (await s.latest()).id);
    await done;
    expect(server.requests.flatMap(({ prompts }) => prompts)).toEqual([]);
  });

  test.concurrent("works a workflow's steps in a pane, which outlives Drover and a person's visit", async (context) => {
    const gate = {};
    const opened = new Promise((open) => Object.assign(gate, { open }));
    const script = async ({ prompts, results }) => {
      if (prompts.length > 1) return { say: "Second done." };
      if (results.length === 0) return { run: "echo once >> made.txt" };
      gate.reached = true;
      return opened.then(() => ({ say: "First done." }));
    };
    const { s, server, t } = await withProgram(context, program, {
      script,
      provider: { driver: "pane" },
    });
    const node = (prompt) => `[prompt=${JSON.stringify(prompt)}, fidelity=full, thread_id=one]`;
    s.commit({
      "flow.dot": `digraph { start [shape=Mdiamond] exit [shape=Msquare] a ${node("TASK one\nof two lines")} b ${node("TASK two")} start -> a -> b -> exit }`,
    });
    const first = s.start(["run", "flow.dot"]);
    const pane = await t.worker();
    await until(() => gate.reached).catch(() => t.shows(pane, /the first step under way/));
    first.child.kill("SIGKILL");
    await first.done;

    const { id } = await s.latest();
    expect(await s.run("attach", id)).toMatchObject({ pane, held: true });
    const resumed = s.start(["resume", id, "--json"]);
    await until(() =>
      readFileSync(join(s.home, "runs", id, "log.jsonl"), "utf8").includes("followed again"),
    );
    gate.open();
    await t.shows(pane, /First done/);
    expect([t.tab(pane), (await s.run("show", id)).steps.at(-1).name]).toEqual([
      `drover-${id}-a`,
      "a",
    ]);
    await s.run("attach", id, "--release");

    const run = (await resumed.done).json;
    expect([run.status, run.reason, s.shipped(run, "made.txt")]).toEqual([
      "succeeded",
      null,
      "once",
    ]);
    expect([noteCodes(run).includes("pane_reattached"), run.usage.turns]).toEqual([true, 2]);
    expect(run.usage.outputTokens).toBe(300);
    // Nothing lets it end a turn while its work goes on.
    expect(JSON.stringify(server.requests.map(({ body }) => body.tools))).not.toContain(
      '"run_in_background":',
    );
    expect(server.requests.findLast(({ prompts }) => prompts.length === 2).prompts[0]).toContain(
      "TASK one\nof two lines",
    );
    expect(t.tmux("list-panes", "-a", "-F", "#{pane_id}")).toBe("%0");
  });
});
