import { existsSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { FLEET_FAULT_POINTS } from "../../src/kernel/fault-points.ts";
import { lines, scratch, until, write } from "../support/scratch.ts";
import { need } from "./programs.ts";
import { screenFile, withTmux } from "./with-tmux.ts";

function fleet(context, options = {}) {
  const s = scratch({ ...options, finished: context.onTestFinished });
  return { s, t: withTmux(context, s) };
}

const kinds = ({ deltas }) => deltas.map(({ pane, kind }) => `${pane} ${kind}`);

const EDIT = screenFile("claude-edit-80");

test.concurrent("a killed pane, an exited agent and a recycled id each give their delta, and get no key", async (context) => {
  const { s, t } = fleet(context);
  const [killed, exited, moved] = [await t.agent([EDIT]), await t.agent([EDIT]), await t.agent()];
  for (const { id } of [killed, exited, moved]) await s.run("pane", "enrol", id, "--auto-answer");
  t.tmux("kill-pane", "-t", killed.id);
  t.tmux("send-keys", "-t", exited.id, "C-d");
  t.tmux("set-option", "-p", "-t", exited.id, "@rk_pane_agent_state", "idle:1");
  t.session("other");
  t.tmux("move-window", "-s", moved.id, "-t", "other:");
  await t.shows(exited.id, /[#$]$/);
  const before = t.screen(exited.id);

  expect((await s.run("operator", "tick", "--quiet", "--no-diff")).error.code).toBe("usage");
  expect(await s.run("operator", "tick", "--no-diff")).toMatchObject({ tick: 1, deltas: [] });
  const tick = await s.run("operator", "tick", "--quiet");
  expect(kinds(tick)).toEqual([`${killed.id} pane_death`, `${exited.id} agent_exited`]);
  expect(tick.candidates.map(({ pane }) => pane)).toEqual([moved.id]);
  expect(tick.fleet.find(({ pane }) => pane === moved.id).session).toBe("other");
  expect((await s.text("operator", "tick", "--markdown")).stdout).toMatch(
    /📂 .*pane gone.*⏏ shell/s,
  );
  for (const [{ id }, code] of [
    [killed, "pane_gone"],
    [exited, "agent_exited"],
  ])
    expect((await s.run("pane", "send", id, "hello", "--force")).error.code).toBe(code);
  expect([t.screen(exited.id), t.tab(exited.id)]).toEqual([before, "»mine"]);
  await s.run("pane", "remove", exited.id);
  expect(t.tab(exited.id)).toBe("›mine");

  await t.restart();
  const stranger = await t.agent([EDIT]);
  expect(stranger.id).toBe(killed.id);
  expect(kinds(await s.run("operator", "tick"))).toEqual([
    `${killed.id} pane_mismatch`,
    `${moved.id} pane_death`,
  ]);
  expect((await s.run("pane", "answer", stranger.id, "Yes")).error.code).toBe("pane_gone");
  const operator = await t.operate();
  await until(() => operator.said.includes("All monitored changes complete."));
  expect([stranger.keys(), t.tab(stranger.id), (await s.run("ls", "--all")).runs]).toEqual([
    "",
    "mine",
    [],
  ]);
});

test.concurrent("a hook wakes the operator, which answers, judges, or tells a person", async (context) => {
  const operator = () => '{"class": "strategic", "option": "In memory", "reason": "It is simple."}';
  const config = (s) => ({
    notify: {
      command: ["sh", "-c", 'cat >> "$0"', join(s.dir, "told")],
      discord: "http://127.0.0.1:9/x",
    },
  });
  const { s, t } = fleet(context, { agent: { operator }, config });
  const working = screenFile("claude-working-50");
  const asks = await t.agent([
    working,
    EDIT,
    screenFile("codex-ask-120"),
    screenFile("gemini-push-80"),
  ]);
  const mine = await t.agent([EDIT]);
  await s.run("pane", "enrol", asks.id, "--auto-answer");
  await s.run("pane", "enrol", mine.id);
  const running = await t.operate();
  await until(() => running.said.includes("tick #1"));

  const { file } = await s.run("pane", "hooks", "claude");
  const [{ command }] = JSON.parse(readFileSync(file, "utf8")).hooks.PermissionRequest[0].hooks;
  t.tmux("send-keys", "-t", asks.id, "Enter");
  t.tmux("run-shell", `TMUX_PANE=${asks.id}; ${command}`);
  await until(() => lines(join(s.dir, "told")).length === 3);
  expect([asks.keys(), mine.keys()]).toEqual(["\r12", ""]);
  expect(await t.log()).toEqual([
    `${mine.id}: can't determine answer for 'Do you want to create b.txt? Create file b.txt'. Please respond.`,
    `${mine.id}: notify failed (discord). Continuing. It did not answer.`,
    `${asks.id}: auto-answered 'Do you want to create b.txt? Create file b.txt' → Yes`,
    `${asks.id}: auto-picked strategic 'Where should the cache live?' → In memory · notified`,
    expect.stringMatching(/can't determine answer for 'Allow execution.*git push/),
  ]);
  expect(s.calls().map(({ prompt }) => prompt)).toEqual([
    expect.stringContaining('"  Where should the cache live?"'),
  ]);

  const { question } = (await s.run("operator", "frame")).panes[0];
  expect([question.why, question.defaultsAt]).toEqual([
    "It is on the never-approve list (push)",
    null,
  ]);
  expect((await s.run("pane", "answer", asks.id, "no", "--mark", "stale")).error.code).toBe(
    "no_question",
  );
  expect((await s.run("pane", "answer", asks.id, "no", "--mark", question.mark)).answer).toMatch(
    /^No, suggest/,
  );
  expect(asks.keys()).toBe("\r123");
});

test.concurrent("a command goes only to an idle agent, whole, and only its Enter is repeated", async (context) => {
  const { s, t } = fleet(context);
  const [idle, busy, shell, asking] = [
    await t.agent(),
    await t.agent([screenFile("codex-working-50")]),
    await t.agent([screenFile("gemini-shell-140")]),
    await t.agent([EDIT]),
  ];
  const text = "First 'line' $(touch x);\n`second` #{line}";
  expect((await s.run("pane", "send", idle.id, text)).sent).toBe(true);
  expect([idle.prompts(), idle.keys().endsWith("~\r\r"), t.tab(idle.id)]).toEqual([
    [text],
    true,
    "»mine",
  ]);
  expect((await s.run("pane", "send", busy.id, "hello")).error.code).toBe("agent_busy");
  expect((await s.run("pane", "send", asking.id, "hello", "--force")).error.message).toMatch(
    /shows a dialog/,
  );
  expect((await s.run("pane", "send", shell.id, "rm it", "--force")).error.message).toMatch(
    /shell mode/,
  );
  t.tmux("send-keys", "-t", idle.id, "-l", "half a thought");
  expect((await s.run("pane", "send", idle.id, "more")).error.message).toMatch(
    /typed in .* already/,
  );
  t.tmux("set-option", "-w", "-t", asking.id, "synchronize-panes", "on");
  expect((await s.run("pane", "answer", asking.id, "Yes")).error.message).toMatch(
    /all panes at once/,
  );
  expect([busy.keys(), shell.keys(), asking.keys(), idle.prompts().length]).toEqual([
    "",
    "",
    "",
    1,
  ]);
});

test.concurrent("an answer is dropped if the screen changed while it was judged, and an unreadable wait goes to a person", async (context) => {
  const operator = (t) => {
    const { SCRATCH } = process.env;
    t.fs.copyFileSync(`${SCRATCH}/next.txt`, `${SCRATCH}/shown.txt`);
    require("node:child_process").execFileSync("tmux", ["send-keys", "-t", "%1", "x"]);
    return '{"class": "routine", "option": "Redis"}';
  };
  const { s, t } = fleet(context, { agent: { operator } });
  const [shown, next, odd] = ["shown", "next", "odd"].map((name) => join(s.dir, `${name}.txt`));
  write(shown, readFileSync(screenFile("claude-ask-50")));
  write(next, readFileSync(screenFile("claude-push-80")));
  write(odd, "< Go on >  < Stop >");
  const panes = [
    await t.agent([shown]),
    await t.agent([odd]),
    await t.agent([screenFile("codex-expired-80")]),
  ];
  t.tmux("set-option", "-p", "-t", panes[1].id, "@rk_pane_agent_state", "waiting:1");
  for (const { id } of panes) await s.run("pane", "enrol", id, "--auto-answer");
  await s.run("operator", "tick");
  expect(panes.map(({ keys }) => keys())).toEqual(["x", "", ""]);
  expect((await s.run("pane", "map")).panes.at(-1).agent).toBe("signed_out");
  expect((await t.log()).join("\n")).toMatch(
    /cannot read'.*401 Unauthorized.*changed before 'Where should.*can't determine answer for 'Do you want to proceed/s,
  );
});

test.concurrent("a menu whose cursor a person has moved is left to them", async (context) => {
  const operator = () => '{"class": "routine", "option": "Redis"}';
  const { s, t } = fleet(context, { agent: { operator } });
  const [moved, menu] = [
    join(s.dir, "moved.txt"),
    readFileSync(screenFile("claude-ask-50"), "utf8"),
  ];
  write(moved, menu.replace("❯ 1.", "  1.").replace("  3. Type", "❯ 3. Type"));
  const pane = await t.agent([moved]);
  await s.run("pane", "enrol", pane.id, "--auto-answer");
  await s.run("operator", "tick");
  expect([pane.keys(), (await t.log())[0]]).toEqual([
    "",
    expect.stringMatching(/moved the cursor/),
  ]);
});

test.concurrent("a program that takes a single key gets no Enter for its next question to take", async (context) => {
  const { s, t } = fleet(context);
  const script = join(s.dir, "codex");
  write(
    script,
    `read -p 'A line? [y/N] ' a; read -e -p 'An edited line? (yes/no) ' b; read -n 1 -p 'A key? [y/N] ' c
sleep 1; echo; read -p "Got $a $b $c. Push to main? [Y/n] " d; echo Pushed; read e`,
  );
  const pane = t.tmux("new-window", "-d", "-P", "-F", "#{pane_id}", "--", "bash", script);
  await t.shows(pane, /A line/);
  await s.run("pane", "enrol", pane, "--auto-answer");
  await s.run("operator", "tick");
  await t.shows(pane, /Got y yes y/);
  await s.run("operator", "tick");
  expect([t.screen(pane), (await t.log()).at(-1)]).toEqual([
    expect.stringMatching(/\[Y\/n\]$/),
    expect.stringContaining("can't determine"),
  ]);
});

test.concurrent("no key goes to a shell whose agent is in the background, or to a question that is only output", async (context) => {
  const { s, t } = fleet(context);
  write(join(s.dir, "codex"), `echo 'Go on? [y/N]'; sleep 60; :`);
  write(
    join(s.dir, "jobs"),
    `set -m; bash codex >/dev/null & read -p 'Go on? [y/N] ' a; kill -- -$!`,
  );
  const open = (script) =>
    t.tmux("new-window", "-d", "-P", "-F", "#{pane_id}", "-c", s.dir, "--", "bash", script);
  const panes = [open("codex"), open("jobs")];
  for (const pane of panes) {
    await t.shows(pane, /Go on/);
    await s.run("pane", "enrol", pane, "--auto-answer");
  }
  await s.run("operator", "tick");
  expect(panes.map(t.screen)).toEqual(["Go on? [y/N]", "Go on? [y/N]"]);
  expect((await t.log()).join()).toMatch(/^(?=.*only output)(?=.*in the background)/);
  t.tmux("send-keys", "-t", panes[1], "Enter");
});

test.concurrent("the operator expires old logs, and says when it next ticks", async (context) => {
  const { s, t } = fleet(context);
  const { id } = await s.do("--until", "intake");
  await s.run("cancel", id);
  const operator = await t.operate({ DROVER_KEEP_LOGS: "1ms" });
  await until(() => operator.said.includes("keep_logs"));
  expect((await s.run("logs", id)).entries[0].text).toContain("was removed");
  const { now, next } = await s.run("operator", "time", "--interval", "90s");
  expect(Date.parse(next) - Date.parse(now)).toBe(90_000);
  expect((await s.run("operator", "forget", id)).error.code).toBe("unknown_change");
});

const SENDING = FLEET_FAULT_POINTS.filter((point) => point.startsWith("keys."));

test.concurrent.for(SENDING)("after SIGKILL at %s, no key is sent again", async (name, context) => {
  const [point, keys] = [`${name}#1`, name === "keys.sent" ? "1" : ""];
  const { s, t } = fleet(context);
  const pane = await t.agent([EDIT]);
  await s.run("pane", "enrol", pane.id, "--auto-answer");
  expect((await s.start(["operator", "tick"], { env: { DROVER_FAULT: point } }).done).signal).toBe(
    "SIGKILL",
  );
  await s.run("operator", "tick");
  await s.run("operator", "tick");
  expect([pane.keys(), (await t.log())[0]]).toEqual([
    keys,
    expect.stringMatching(/stopped while it was sending/),
  ]);
});

test.concurrent("a change is spawned where its repository's panes are, and let go when it is complete", async (context) => {
  const { s, t } = fleet(context);
  const odd = "it's $(touch x) `y`";
  t.session("_rk-ctl", s.repo);
  t.session(odd);
  const torn = await s.run("pane", "spawn", "Add a greeting");
  const missing = await s.run("pane", "spawn", "Add a greeting", "--session", "wor");
  expect([torn.error.code, missing.error.code, await s.latest()]).toEqual([
    "session_unclear",
    "unknown_session",
    undefined,
  ]);

  await t.agent([], { into: "$2" });
  const name = t.tmux("display", "-p", "-t", "$2", "#{session_name}");
  const request = "Add a 'greeting' $(touch x)";
  const { pane, change, session, because } = await s.run(
    "pane",
    "spawn",
    request,
    "--until",
    "review",
  );
  expect([session, because, t.tab(pane)]).toEqual([
    name,
    expect.stringMatching(/1 pane in this repo/),
    `»${change}`,
  ]);
  await t.shows(pane, /[#$]$/);
  const { worktree } = await s.run("show", change);
  expect(t.tmux("display", "-p", "-t", pane, "#{pane_current_path}")).toBe(worktree);
  expect(s.calls("intake").map(({ prompt }) => prompt.includes(request))).toEqual([true]);
  expect(kinds(await s.run("operator", "tick"))).toEqual([`${pane} completion`]);
  await t.operate();
  await until(() => t.tab(pane) === `›${change}`);
  expect(Object.keys((await s.run("operator", "state")).branches)).toEqual([change]);
});

test.concurrent("a fab-kit change is followed by its files, nudged once, and put right before a command", async (context) => {
  const name = "260101-ab12-cache";
  const status = (apply, review) => ({
    [`fab/changes/${name}/.status.yaml`]: `progress: {intake: done, apply: ${apply}, review: ${review}, hydrate: pending, ship: pending, review-pr: pending}\n`,
  });
  const { s, t } = fleet(context, {
    files: status("active", "pending"),
    config: { operator: { stuck_after: "1h" } },
  });
  const pane = await t.agent();
  await s.run("pane", "enrol", pane.id, "--change", "ab12", "--auto-answer");
  s.git("branch", name);
  s.git("switch", "--quiet", "--detach");
  s.commit({ "loose.txt": "On no branch\n" });
  expect((await s.run("pane", "send", "ab12", "Carry on")).error.message).toMatch(/on no branch/);
  s.git("switch", "--quiet", "main");
  await s.run("pane", "send", "ab12", "Carry on");
  expect([
    s.git("branch", "--show-current"),
    readlinkSync(join(s.repo, ".fab-status.yaml")),
  ]).toEqual([name, `fab/changes/${name}/.status.yaml`]);
  await s.run("operator", "tick");
  s.commit(status("done", "active"));
  expect(kinds(await s.run("operator", "tick"))).toEqual([`${pane.id} stage_advance`]);
  t.tmux("set-option", "-p", "-t", pane.id, "@rk_agent_state", "idle:1000:42");
  for (let ticks = 0; ticks < 2; ticks++) await s.run("operator", "tick");
  expect(pane.prompts()).toEqual(["Carry on", expect.stringMatching(/idle for a while/)]);
  expect((await t.log()).at(-1)).toBe(
    `${name}: Appears stuck at review. Manual investigation recommended.`,
  );
  expect((await s.run("pane", "map")).panes.at(-1)).toMatchObject({
    repo: s.repo,
    change: name,
    stage: "review",
    agent: "idle",
    enrolled: true,
  });
});

test.concurrent("a name that is no change is looked for among the branches", async (context) => {
  const { s, t } = fleet(context, { config: { providers: { mine: { command: ["cat"] } } } });
  for (const branch of ["fix/Login-form", "fix/logout"]) s.git("branch", branch);
  expect((await s.run("pane", "open", "log")).error.code).toBe("ambiguous_run");
  const { pane, branch, autoAnswer } = await s.run("pane", "open", "login");
  expect([branch, autoAnswer, t.tab(pane)]).toEqual(["fix/Login-form", true, "»fix-Login-form"]);
  expect(existsSync(`${s.repo}.worktrees/fix-Login-form/README.md`)).toBe(true);

  // A window that moves takes the next spawn along, unless run-kit says that its session is not a user's.
  t.session("later");
  t.tmux("move-window", "-s", pane, "-t", "later:");
  expect((await s.run("pane", "open", "logout")).because).toMatch(
    /later, as it has 1 enrolled agent/,
  );
  const roles = [
    { name: "work", role: "user" },
    { name: "later", role: "pin" },
  ];
  write(join(s.dir, "bin", "rk"), `#!/bin/sh\necho '${JSON.stringify(roles)}'\n`, 0o755);
  expect((await s.run("pane", "open")).because).toBe("Session work, as it is the only one.");
  expect((await s.run("pane", "remove", "LOGIN")).pane).toBe(pane);
});

test.concurrent("the corpus of screens is read rightly in panes of 120 and 80 columns", async (context) => {
  const dir = join(process.env.DROVER_CORPUS ?? "", "screens");
  need(context, "DROVER_CORPUS", process.env.DROVER_CORPUS);
  const { s, t } = fleet(context);
  const wanted = {
    permission: "permission",
    question: "menu",
    trust: "guarded",
    upgrade: "guarded",
    idle: "turn_boundary",
    done: "turn_boundary",
    working: "state_changed",
  };
  const panes = readdirSync(dir).flatMap((file) =>
    ["120", "80"].map((width) => {
      const show = ["sh", "-c", 'cat "$0"; exec cat', join(dir, file)];
      const id = t.tmux(
        "new-session",
        "-d",
        "-x",
        width,
        "-y",
        "50",
        "-P",
        "-F",
        "#{pane_id}",
        "--",
        ...show,
      );
      return { id, name: `${file} at ${width}`, is: wanted[/(\w+)\.txt/.exec(file)[1]] };
    }),
  );
  for (const { id } of panes) await t.shows(id, /\S/);
  const { matches, skipped } = await s.run(
    "pane",
    "questions",
    "--panes",
    `${panes.map(({ id }) => id)},%999`,
  );
  const found = Object.fromEntries(
    [...matches, ...skipped].map((it) => [it.pane, it.kind ?? it.reason]),
  );
  expect(panes.map(({ id, name }) => [name, found[id]])).toEqual(
    panes.map(({ name, is }) => [name, is]),
  );
  expect(found["%999"]).toBe("capture_failed");
});

test.concurrent("any program can work in a pane, and once its run is enrolled each of its panes is answered", async (context) => {
  const script = `printf '> '; read task; printf 'Write it? [y/N] '; read answer
echo "$answer $(grep -c 'step' "$DROVER_DIR/pane-prompt.md")" >> made.txt; echo Done > "$DROVER_DIR/pane-reply.md"; printf 'Anything else? '; exec cat`;
  const flow =
    'digraph { start [shape=Mdiamond] exit [shape=Msquare] a [prompt="One step"] b [prompt="Another step"] start -> a -> b -> exit }';
  const config = (s) => ({
    providers: { mine: { driver: "pane", command: ["sh", join(s.dir, "asker.sh")] } },
    notify: { command: ["sh", "-c", 'echo "$DROVER_MESSAGE" >> "$0"', join(s.dir, "told")] },
  });
  const { s, t } = fleet(context, { config, files: { "flow.dot": flow } });
  write(join(s.dir, "asker.sh"), script);
  const operator = await t.operate();
  const asked = async () => {
    const started = s.start(["run", "flow.dot", "--json"]);
    await t.shows(await t.worker(), /Write it/);
    return { ...started, id: (await s.latest()).id };
  };
  const first = await asked();
  await until(() => lines(join(s.dir, "told"))[0]?.includes("asks: Write it?"));
  expect(await s.run("show", first.id)).toMatchObject({
    status: "waiting",
    reason: { code: "pane_question" },
  });
  expect((await s.text("report")).stdout).toMatch(/^Needs you.*Write it.*# attach/s);
  expect([await t.log(), (await s.run("pane", "enrol", first.id)).autoAnswer]).toEqual([[], true]);
  const run = (await first.done).json;
  expect([run.status, s.shipped(run, "made.txt")]).toEqual([
    "succeeded",
    expect.stringMatching(/^y [1-9]\ny [1-9]$/),
  ]);

  const second = await asked();
  await until(async () => (await s.latest()).status === "waiting");
  operator.child.kill("SIGTERM");
  second.child.kill("SIGKILL");
  await Promise.all([operator.done, second.done]);
  // With its process gone, an answer alone would not move it on.
  expect((await s.latest()).reason.code).toBe("interrupted");
  await s.run("cancel", second.id);
  await until(() => t.tmux("list-panes", "-a", "-F", "#{pane_id}") === "%0");
});
