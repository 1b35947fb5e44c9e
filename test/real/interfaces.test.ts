import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { LITERAL_AGENT } from "../support/queue.ts";
import { DROVER, ROOT, scratch, until, write } from "../support/scratch.ts";
import { GATED, serve } from "../support/served.ts";
import { NODES } from "./loop-agents.ts";
import { needPrograms } from "./programs.ts";

test("a run outlives the server; one whose runner dies is shown, and goes on at a word", async () => {
  const s = scratch({ agent: LITERAL_AGENT });
  const first = await serve(s);
  const { id } = await first.api.start({ kind: "change", text: "Add a slowly" });
  await s.hanging();
  expect((await first.stop("SIGINT")).code).toBe(0);
  expect((await s.latest()).status).toBe("running");

  const { api, token, rests, stop } = await serve(s);
  expect(token).toBe(first.token);
  const { message } = (await s.drover("resume", id)).json.error;
  process.kill(Number(/process (\d+)/.exec(message)[1]), "SIGKILL");
  const [left] = await until(async () => {
    const { runs } = (await api.needs()).decisions;
    return runs.length > 0 && runs;
  });
  expect(left).toMatchObject({
    id,
    reason: { code: "interrupted" },
    actions: ["resume", "steer", "cancel"],
  });
  await api.resume(id);
  expect((await rests(id)).change.proof.verdict).toBe("proven");
  await stop();
});

test("a loop is started and corrected through the client", async () => {
  const s = scratch({ agent: NODES, data: ["goal"], config: { check: "none" } });
  const { api, rests, reaches, stop } = await serve(s);
  await expect(api.start({ kind: "loop", text: "Write the goal" })).rejects.toMatchObject({
    status: 400,
  });
  const { id } = await api.start({
    kind: "loop",
    text: "Write the goal",
    verify: ["tset -e goal"],
  });
  expect((await rests(id)).reason.code).toBe("check_cannot_start");
  await api.resume(id, { verify: ["test -e goal"] });
  const { loop } = await reaches(id, ({ status }) => status === "succeeded");
  expect(loop.proof.verdict).toBe("proven");
  await stop();
});

test("a change is offered no merge if its base is a tag, or its branch has a commit by hand", async () => {
  const s = scratch();
  s.git("tag", "v1");
  expect((await s.do("--base", "v1")).actions).toEqual(["revise", "reject"]);
  const { id, branch, actions } = await s.run("do", "Add another greeting");
  expect(actions).toEqual(["merge", "revise", "reject"]);
  const mine = s.git("commit-tree", "-p", branch, "-m", "Mine", "main^{tree}");
  s.git("update-ref", `refs/heads/${branch}`, mine);
  expect((await s.run("show", id)).actions).toEqual(["resume", "reject"]);
});

test("a spent budget is raised by what its reason carries", async () => {
  const s = scratch({ config: { budget: { run: { turns: 2 } } } });
  const { api, reaches, rests, stop } = await serve(s);
  const { id } = await api.start({ kind: "change", text: "Add a greeting" });
  const { raise } = await rests(id);
  expect(raise).toEqual({ run: id, budget: "turns=4" });
  expect((await s.text("show", id)).stdout).toContain(`drover resume ${id} --budget turns=4`);
  await api.resume(id, { budget: raise.budget });
  const ended = await reaches(id, ({ status }) => !["running", "waiting"].includes(status));
  expect(ended.status).toBe("succeeded");
  await stop();
});

test("the package exports the client, with its types, and nothing else", async () => {
  const s = scratch();
  const { url, token, stop } = await serve(s);
  const project = join(s.dir, "project");
  mkdirSync(join(project, "node_modules"), { recursive: true });
  symlinkSync(ROOT, join(project, "node_modules", "drover"));
  const script = `import * as drover from "drover";
    const inner = await import("drover/dist/drover.js").catch((error) => error.code);
    const runs = await drover.createClient(${JSON.stringify({ url, token })}).runs();
    console.log(JSON.stringify([Object.keys(drover), inner, runs.total]));`;
  const printed = execFileSync(process.execPath, ["--input-type=module", "-e", script], {
    cwd: project,
  });
  expect(JSON.parse(printed)).toEqual([
    ["ApiError", "createClient"],
    "ERR_PACKAGE_PATH_NOT_EXPORTED",
    0,
  ]);

  write(
    join(project, "use.mts"),
    `import { createClient, type Run } from "drover";
    const client = createClient({ url: "", token: "" });
    const run: Run = await client.run("a");
    const cost: number = run.usage.costUsd;
    await client.start({ kind: "change", txt: "misspelt" });`,
  );
  const tsc = [
    join(ROOT, "node_modules/typescript/bin/tsc"),
    "--noEmit",
    "--strict",
    "--module",
    "nodenext",
    "use.mts",
  ];
  const { stdout } = spawnSync(process.execPath, tsc, { cwd: project, encoding: "utf8" });
  expect(stdout.match(/^\S+?\(\d+/gm)).toEqual(["use.mts(4", "use.mts(5"]);
  await stop();
});

const ASK = {
  bash: `eval "$(drover completion bash)"; read -ra COMP_WORDS <<< "$0"; [[ $0 == *" " ]] && COMP_WORDS+=("")
    COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); _drover; printf '%s\\n' "\${COMPREPLY[@]}"`,
  fish: "drover completion fish | source; complete -C $argv[1]",
};

test.for(Object.keys(ASK))(
  "%s completes commands, flags, values and run ids",
  async (shell, context) => {
    needPrograms(context, shell);
    const s = scratch({ tools: [shell], files: { "gated.dot": GATED } });
    symlinkSync(DROVER, join(s.env.PATH, "drover"));
    const { id } = await s.run("run", "gated.dot", "--dry-run", "--goal", "$(touch ran) \u001b[2J");
    const offered = (line) =>
      execFileSync(shell, ["-c", ASK[shell], line], { cwd: s.repo, env: s.env, encoding: "utf8" })
        .split("\n")
        .flatMap((it) => it.split("\t")[0] || []);
    const lines = [
      "drover qu",
      "drover queue sta",
      "drover queue start --mode st",
      "drover do --ch",
      "drover --json show ",
      "drover config get pipeline.max_c",
      "drover __",
    ];
    expect(lines.map(offered)).toEqual([
      ["queue"],
      expect.arrayContaining(["start"]),
      ["stacked-prs"],
      ["--check"],
      [id],
      ["pipeline.max_cycles"],
      [],
    ]);
    expect((await s.text("__complete", "--", "show", "")).stdout).not.toContain("\u001b");
    expect(s.git("status", "--short")).toBe("");
  },
);

test("a failed change is retried and rejected, and a queue's entry is skipped before it is stopped", async () => {
  const apply = (t) => (t.n === 1 ? process.exit(1) : t.apply());
  const s = scratch({ agent: { apply }, config: { agent: { max_attempts: 1 } } });
  const { api, rests, reaches, stop } = await serve(s);
  const { id } = await api.start({ kind: "change", text: "Add a greeting" });
  expect((await rests(id)).actions).toEqual(["retry"]);
  expect((await api.needs()).failed.runs.map((run) => run.id)).toEqual([id]);
  await api.resume(id, { retry: true });
  expect((await rests(id)).status).toBe("succeeded");
  await api.reject(id, { text: "Not needed" });
  await reaches(id, ({ reason }) => reason?.code === "rejected");

  const { ids, queue } = await api.queue.add({ texts: ["Add a", "Add b"] });
  expect(queue.actions).toEqual(["start", "cancel"]);
  const skipped = await api.queue.skip({ change: ids[0] });
  expect(skipped.queue.queue.entries.map(({ state }) => state)).toEqual(["skipped", "new"]);
  await api.queue.stop();
  await reaches(queue.id, ({ status }) => status === "cancelled");
  await stop();
});

test("a workflow's agent is steered in its own conversation", async () => {
  const dot =
    'digraph A { start [shape=Mdiamond] exit [shape=Msquare] work [prompt="Work"] start -> work -> exit }';
  const s = scratch({ files: { "a.dot": dot }, agent: { work: (t) => t.n === 1 && t.hang() } });
  const { api, rests, stop } = await serve(s);
  const { id } = await api.start({ kind: "workflow", file: "a.dot" });
  await s.hanging();
  await api.steer(id, { text: "Use tabs" });
  expect((await rests(id)).status).toBe("succeeded");
  expect(s.calls("work")[1]).toMatchObject({
    prompt: expect.stringContaining("Use tabs"),
    session: s.calls("work")[0].session,
  });
  await stop();
});
