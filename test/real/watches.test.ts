import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { FLEET_FAULT_POINTS } from "../../src/kernel/fault-points.ts";
import { withQueue } from "../support/queue.ts";
import { lines, scratch, until, write } from "../support/scratch.ts";
import { startTrackers } from "../support/trackers.ts";
import { withTmux } from "./with-tmux.ts";

async function watching(
  { onTestFinished: finished },
  items,
  { config = () => ({}), ...options } = {},
) {
  const { url, env, requests } = await startTrackers(items, finished);
  const s = scratch({ ...options, config: (it) => config(url, it), env, finished });
  const titles = async () => (await s.run("ls")).runs.map(({ title }) => title).sort();
  return { s, url, requests, titles };
}

const issue = (n, title) => ({
  identifier: `DEV-${n}`,
  title,
  description: null,
  url: `https://linear.invalid/DEV-${n}`,
});

test.concurrent("a Linear watch pages, passes over closed issues, sorts by its instructions, keeps to its limit, and asks no model twice", async (context) => {
  const operator = (t) => {
    const ids = [...t.prompt.matchAll(/"id": "(DEV-\d)"/g)].map(([, id]) => id);
    return JSON.stringify({
      items: ids.map((id) => ({ id, verdict: id === "DEV-2" ? "skip" : "take" })),
    });
  };
  const linear = ["One", "Two", "Three", "Four", "Five"].map((title, n) => issue(n + 1, title));
  for (const [n, type] of ["completed", "canceled", "duplicate"].entries())
    linear.push({ ...issue(n + 6, type), state: { type } });
  const { s, requests, titles } = await watching(context, { linear }, { agent: { operator } });
  const add = [
    "watch",
    "add",
    "bugs",
    "--source",
    "linear",
    "--limit",
    "2",
    "--instructions",
    "No chores",
  ];
  expect((await s.run(...add, "--query", "lable=bug")).error.code).toBe("bad_watch");
  await s.run(...add, "--query", "label=bug");
  const { take, waiting, skipped } = await s.run("watch", "dry-run", "bugs");
  expect([take, waiting, skipped].map((it) => it.map(({ title }) => title).join())).toEqual([
    "One,Three",
    "Four,Five",
    "Two",
  ]);
  expect([
    await titles(),
    requests[0].token,
    JSON.parse(requests[0].body).variables.filter.labels,
  ]).toEqual([[], "dummy-linear", { some: { name: { eqIgnoreCase: "bug" } } }]);

  for (let ticks = 0; ticks < 3; ticks++) await s.run("operator", "tick");
  expect([await titles(), s.calls().length, (await s.latest()).change.source.id]).toEqual([
    ["One", "Three"],
    1,
    "DEV-3",
  ]);
  // A watch that has forgotten its items, as it does past the newest 200, still finds their changes.
  await s.run("watch", "remove", "bugs");
  await s.run("watch", "add", "renamed", "--source", "linear");
  await s.run("operator", "tick");
  expect(await titles()).toEqual(["Five", "Four", "One", "Three", "Two"]);
  s.git("clone", "--quiet", ".", "../other");
  await s.run("watch", "update", "renamed", "--target", "../other");
  expect((await s.run("watch", "dry-run", "renamed")).seen).toBe(5);
});

const SPAWNING = FLEET_FAULT_POINTS.filter((it) => !it.startsWith("keys.")).map((it) => `${it}#1`);

test.concurrent.for(SPAWNING)(
  "after SIGKILL at %s, an item has one change and one window",
  async (point, context) => {
    const slack = [
      { ts: "1.1", text: "Add a greeting &lt;b&gt;" },
      { ts: "1.2", subtype: "channel_join", text: "Joined" },
    ];
    const { s, titles } = await watching(context, { slack });
    const t = withTmux(context, s);
    await s.run(
      "watch",
      "add",
      "asks",
      "--source",
      "slack",
      "--query",
      "channel=C1",
      "--stop-stage",
      "intake",
    );
    expect(
      (await s.start(["operator", "tick"], { env: { DROVER_FAULT: point } }).done).signal,
    ).toBe("SIGKILL");
    await s.run("operator", "tick");
    const [entry] = (await s.run("operator", "state")).panes;
    expect(entry).toMatchObject({ spawnedBy: "asks", stopStage: "intake", session: "work" });
    await t.shows(entry.pane, /[#$]$/);
    const { watches } = await s.run("operator", "tick");
    expect([watches[0].known, watches[0].completed, (await titles()).length]).toEqual([
      [],
      ["C1:1.1"],
      1,
    ]);
    expect(t.tmux("list-panes", "-a", "-F", "#{@drover_run}").trim()).toBe(entry.change);
    expect(s.calls().map(({ prompt }) => prompt.includes("Add a greeting <b>"))).toEqual([true]);
  },
);

test.concurrent("a GitHub watch leaves out pull requests, a failing watch says why, and a wait ends with its merge", async (context) => {
  const github = [1, 2, 3].map((number) => ({
    number,
    title: `Issue ${number}`,
    body: null,
    html_url: "https://h/i",
    pull_request: number === 2 ? {} : undefined,
  }));
  const side = { ref: "main", sha: "a", repo: { full_name: "acme/app" } };
  const pull = {
    number: 7,
    node_id: "n",
    html_url: "u",
    state: "open",
    merged: false,
    auto_merge: null,
    title: "t",
    body: "",
    head: side,
    base: side,
  };
  const config = (api_url) => ({ forge: { kind: "github", api_url } });
  const { s, url, requests, titles } = await watching(context, { github, pull }, { config });
  Object.assign(s.env, { GH_HOST: url, GH_ENTERPRISE_TOKEN: "dummy-github" });
  s.git("remote", "add", "origin", `${url}/acme/app.git`);
  await s.run("watch", "add", "issues", "--source", "github", "--query", "label=agent");
  await s.run("watch", "add", "asks", "--source", "slack", "--query", "channel=C1");
  await s.run(
    "note",
    "add",
    "Then start the client\nof two lines",
    "--kind",
    "dependency_wait",
    "--ref",
    "#7",
  );
  const { watches } = await s.run("operator", "tick");
  expect([await titles(), (await s.latest()).change.source.id]).toEqual([
    ["Issue 1", "Issue 3"],
    "#3",
  ]);
  expect(requests.find(({ path }) => path.endsWith("issues"))).toMatchObject({
    token: "Bearer dummy-github",
    query: { labels: "agent", state: "open" },
  });
  expect(watches.map(({ error }) => error)).toEqual([
    null,
    expect.stringContaining("not_in_channel"),
  ]);
  expect((await s.text("operator", "state")).stdout).toMatch(
    /^n1 · dependency_wait · just now · Then start the client\n\nOperator/,
  );

  Object.assign(pull, { state: "closed", merged: true, merged_at: "2026-01-01T00:00:00Z" });
  await s.run("operator", "tick");
  expect([
    (await s.run("note", "list")).notes,
    (await s.run("note", "list", "--all")).notes.length,
  ]).toEqual([[], 1]);
});

test.concurrent("a parked run and a finished queue reach every channel, once", async (context) => {
  const config = (url) => ({
    notify: {
      ntfy: `${url}/topic`,
      discord: `${url}/discord`,
      slack: `${url}/hook`,
      desktop: true,
      rk: true,
    },
  });
  const intake = (t) => t.intake(t.prompt.includes("Vague") ? { scores: "S:1 R:1 A:1 D:1" } : {});
  const { s, requests } = await watching(context, {}, { config, agent: { intake } });
  const local = process.platform === "darwin" ? "osascript" : "notify-send";
  for (const name of ["rk", local])
    write(join(s.dir, "bin", name), `#!/bin/sh\necho "$*" >> "$SCRATCH/${name}"\n`, 0o755);
  const operator = s.start(["operator", "start"]);
  await until(async () => (await s.run("operator", "status")).running);
  const { id } = await s.run("do", "Vague");
  await until(() => requests.length === 3);
  operator.child.kill("SIGTERM");
  await operator.done;
  const body = (path) => requests.find((it) => it.path === path).body;
  expect([
    body("/topic"),
    JSON.parse(body("/discord")).content,
    JSON.parse(body("/hook")).text,
  ]).toEqual(Array(3).fill(expect.stringMatching(`${id}: .*\\(.*repo\\)$`)));

  // With no operator, the command that runs it tells of it.
  await s.run("do", "Vague too");
  await withQueue(s).add("a");
  await s.queue("start", "--yes");
  expect(lines(join(s.dir, "rk")).map((it) => it.split("--title ")[1])).toEqual([
    "Operator: run parked",
    "Operator: run parked",
    "Operator: queue finished",
  ]);
  expect(lines(join(s.dir, local))).toHaveLength(3);
});

test.concurrent("an expired login and a halted queue are told by name, with what to do", async (context) => {
  const config = (_, { dir }) => ({
    agent: { max_attempts: 1 },
    notify: { command: ["sh", "-c", 'cat >> "$0"', join(dir, "told")] },
  });
  const intake = (t) =>
    t.prompt.includes("Add a") ? process.exit(1) : "Token has expired · Please run /login";
  const { s } = await watching(context, {}, { config, agent: { intake } });
  const broken = await withQueue(s).add("a");
  const queue = await s.queue("start", "--yes");
  const { id } = await s.run("do", "Greet");
  expect(lines(join(s.dir, "told")).map((it) => JSON.parse(it))).toMatchObject([
    { about: queue.id, title: "Operator: queue halted", text: expect.stringContaining(broken.id) },
    { about: id, title: "Operator: login expired", text: expect.stringMatching(/Sign in to mine/) },
  ]);
});

test.concurrent("hooks join a user's own settings, and leave them as they were", async ({
  onTestFinished: finished,
}) => {
  const s = scratch({ finished });
  const file = join(s.env.HOME, ".claude/settings.json");
  const own = {
    model: "mine",
    hooks: { Stop: [{ hooks: [{ type: "command", command: "say done" }] }] },
  };
  write(file, JSON.stringify(own));
  for (const _ of [1, 2]) await s.run("pane", "hooks", "claude");
  expect(JSON.parse(readFileSync(file, "utf8")).hooks.Stop).toHaveLength(2);
  await s.run("pane", "hooks", "claude", "--remove");
  expect(JSON.parse(readFileSync(file, "utf8"))).toEqual(own);
  write(file, "{ // mine\n}");
  expect([(await s.run("pane", "hooks", "claude")).code, readFileSync(file, "utf8")]).toEqual([
    2,
    "{ // mine\n}",
  ]);
});
