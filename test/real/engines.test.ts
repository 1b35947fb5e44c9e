import { cpSync, existsSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { startTemporal } from "../../bench/temporal-server.ts";
import { openCluster } from "../../src/app/cluster/open.ts";
import { Home } from "../../src/app/home.ts";
import { LAZY_GC } from "../generate/bucket.ts";
import { toy, unzipped } from "../generate/support.ts";
import { flow, graphOf, trace } from "../support/flow.ts";
import { hosted } from "../support/hosted.ts";
import { LITERAL_AGENT, withQueue } from "../support/queue.ts";
import { lines, noteCodes, scratch, stepNames, until, write } from "../support/scratch.ts";
import { serve } from "../support/served.ts";
import { startCluster } from "./cluster.ts";
import { NODES, START } from "./loop-agents.ts";
import { need } from "./programs.ts";

const text = (path) => readFileSync(path, "utf8");
const filesOn = (s, run) => s.git("diff", "--name-only", "main", run.branch).split("\n");

const endings = [];
let cluster = null;
beforeAll(async () => {
  cluster = await startCluster((ending) => endings.push(ending));
});
afterAll(async () => {
  for (const ending of endings.reverse()) await ending();
});

function onTemporal(context, s, settings) {
  need(context, "temporal and seaweedfs", cluster);
  return cluster(s, settings);
}

const PATIENT = { timeout: 300_000 };

/** For a wait that runs git at each look. */
const SELDOM = { timeout: 120_000, interval: 1000 };

const ENGINES = {
  embedded: async (_context, s) => s,
  async temporal(context, s) {
    await onTemporal(context, s).worker("one");
    return s;
  },
};

describe.concurrent.each(Object.entries(ENGINES))("on %s", PATIENT, (_name, on) => {
  test("a change waits at its gate, takes an edit and the dashboard's answer, and ends as one pull request", async (context) => {
    const plan = (t) => {
      t.write(`${t.scratch}/seen`, t.read("intake.md"));
      t.plan();
    };
    const { s, repo } = await hosted({ agent: { plan }, finished: context.onTestFinished });
    await on(context, s);
    write(join(s.repo, "README.md"), "Not committed.\n");
    const gated = await s.do("--review-intake", "--include-dirty");
    expect([gated.code, gated.reason.code]).toEqual([3, "intake_review"]);
    write(gated.files.intake, `${text(gated.files.intake)}\nIn French, please.\n`);

    const { api, stop } = await serve(s);
    const { key } = (await api.run(gated.id)).question;
    await expect(api.answer(gated.id, { key, option: "maybe" })).rejects.toMatchObject({
      code: "bad_answer",
    });
    await api.answer(gated.id, { key, option: "proceed" });
    const logged = (await s.run("logs", gated.id, "--follow")).entries;
    expect((await api.runs()).runs).toMatchObject([{ id: gated.id, status: "succeeded" }]);
    expect((await api.log(gated.id)).entries).toHaveLength(logged.length);
    expect(JSON.stringify(await api.diff(gated.id))).toContain("greeting.txt");
    await stop();

    const run = await s.run("show", gated.id.slice(0, 5), "--step", "apply");
    expect(run.change.proof.verdict).toBe("proven");
    expect(text(join(s.dir, "seen"))).toContain("In French");
    expect(repo.pulls).toMatchObject([{ branch: run.branch }]);
    expect(repo.git("rev-parse", run.branch)).toBe(run.change.proof.commit);
    expect(s.git("log", "-1", "--format=%H %an", run.branch)).toBe(
      `${run.change.proof.commit} Tester`,
    );
    expect(s.changed(run)).toEqual(["README.md", "greeting.txt"]);
    const authors = s.calls().filter(({ step }) => step !== "review");
    expect(new Set(authors.map(({ session }) => session)).size).toBe(1);

    expect((await s.run("ls")).runs).toMatchObject([{ id: run.id, status: "succeeded" }]);
    expect(run.step.prompts[0].trim()).toBe(s.calls("apply")[0].prompt.trim());
    expect(text(run.files.plan)).toContain("[x] T001");
    expect(logged.filter((it) => it.kind === "output" && it.text.includes("Added"))).toHaveLength(
      1,
    );
    expect(logged.filter((it) => it.kind === "began").map(({ step }) => step)).toEqual(
      stepNames(run),
    );
    expect(await s.run("report")).toMatchObject({
      ready: [{ id: run.id }],
      spend: [{ account: "mine", turns: s.calls().length }],
    });
  });

  test("a workflow fans out, and asks through a sub-workflow that shares its files", async (context) => {
    const child = graphOf('g [shape=hexagon] w [script="cat a b > both"] start -> g -> w -> exit');
    const s = flow(
      `f [shape=component] j [shape=tripleoctagon] a [script="echo a > a"] b [script="echo b > b"]
       sub [shape=house, stack.child_workflow="child.dot"] c [script="cp both last"]
       start -> f f -> a -> j f -> b -> j j -> sub -> c -> exit`,
      { beside: { "child.dot": child }, finished: context.onTestFinished },
    );
    await on(context, s);
    const waiting = await s.go();
    expect(waiting).toMatchObject({ code: 3, question: { run: waiting.children[0] } });
    const run = await s.run("answer", waiting.id, "w");
    expect([run.code, filesOn(s, run)]).toEqual([0, ["a", "b", "both", "last"]]);
    expect(s.shipped(run, "last")).toBe("a\nb");
  });

  test("Ctrl-C pauses a run, and cancelling it ends its agent and keeps its edits", async (context) => {
    const a = (t) => {
      t.write(`half-${t.n}`, "Half done.\n");
      return t.hang();
    };
    const s = flow("a; start -> a -> exit", { agent: { a }, finished: context.onTestFinished });
    await on(context, s);
    const first = s.start(["run", s.file]);
    await s.hanging();
    first.child.kill("SIGINT");
    expect((await first.done).code).toBe(130);
    const { id, reason } = await s.latest();
    expect(reason.code).toBe("paused");

    rmSync(join(s.dir, "hanging"));
    const second = s.start(["resume", id]);
    await s.hanging();
    expect((await s.run("cancel", id)).status).toBe("cancelled");
    expect((await second.done).code).toBe(1);
    expect(s.git("show", `refs/drover/${id}/snapshot:half-1`)).toBe("Half done.");
    expect((await s.run("answer", id, "yes")).code).toBe(2);
  });

  test("a queue builds each change on the last, and merges them in order", async (context) => {
    const { s, repo } = await hosted({ agent: LITERAL_AGENT, finished: context.onTestFinished });
    await on(context, withQueue(s, { quick: true }));
    for (const name of ["a", "b"]) await s.add(name);
    const queue = await s.queue("start", "--yes", "--no-rehearse");
    expect(queue.queue.entries.map(({ state }) => state)).toEqual(["done", "done"]);
    expect((await s.queue("merge", "--yes")).code).toBe(0);
    expect([repo.pulls.length, repo.merges.length]).toEqual([2, 2]);
    expect(repo.git("show", "main:b.txt")).toBe("a");
    await vi.waitUntil(() => !repo.git("for-each-ref", "refs/drover"), SELDOM);
  });

  test("a loop reaches its goal, and its ledger is there to read", async (context) => {
    const s = scratch({ agent: NODES, data: ["goal"], finished: context.onTestFinished });
    await on(context, s);
    const run = await s.run(...START);
    expect(run.loop.proof).toMatchObject({
      verdict: "proven",
      commit: s.git("rev-parse", run.branch),
    });
    expect(text(run.files.ledger)).toContain("Write the goal");
  });

  test("a generated project is patched, and its zip lands in the folder that was named", async (context) => {
    const s = toy({ finished: context.onTestFinished });
    await on(context, s);
    const run = await s.generate("A library", "--out", join(s.dir, "out"));
    expect([run.error, run.reason, run.code]).toEqual([undefined, null, 0]);
    const [zip] = readdirSync(join(s.dir, "out"));
    expect(unzipped(join(s.dir, "out", zip))["library/src/rule.js"]).toContain("mended");
  });
});

describe.concurrent("on Temporal", PATIENT, () => {
  const QUICKLY = { lost_after: "8s" };
  const workersOf = (s, step) => s.calls(step).map(({ env }) => env.WORKER);

  test("a worker is killed mid-turn and its folder deleted, and another finishes with one pull request", async (context) => {
    const apply = (t) => {
      if (t.n === 1) {
        t.write("first.txt", "From the first worker.\n");
        return "No task is ticked yet.";
      }
      if (t.n > 2) return t.apply();
      t.write("midway.txt", "From the turn that never ended.\n");
      return t.hang();
    };
    const { s, repo } = await hosted({ agent: { apply }, finished: context.onTestFinished });
    // The remote drops the worker's first hand-over.
    const flaky = 'grep -q handover-1 && mkdir "$GIT_DIR/dropped" && exit 1; exit 0';
    write(join(repo.dir, "hooks/pre-receive"), `#!/bin/sh\n${flaky}\n`, 0o755);
    const one = await onTemporal(context, s, QUICKLY).worker("one");
    const client = s.start(["do", "Add a greeting"]);
    await s.hanging();
    const { id } = await s.latest();
    const saved = () => repo.git("log", "--format=", "--name-only", `refs/drover/${id}/handover-1`);
    await vi.waitUntil(() => saved().includes("midway.txt"), SELDOM);
    await s.worker("two");

    // Nothing of the client's is left to lean on either.
    client.child.kill("SIGKILL");
    for (const dir of [s.repo, s.home]) renameSync(dir, `${dir}-away`);
    await one.stop("SIGKILL");
    rmSync(one.dir, { recursive: true });
    await until(() => repo.pulls.length > 0);
    for (const dir of [s.repo, s.home]) renameSync(`${dir}-away`, dir);

    const run = await s.run("resume", id);
    expect(run).toMatchObject({ code: 0, change: { proof: { verdict: "proven" } } });
    expect([repo.pulls.length, existsSync(join(repo.dir, "dropped"))]).toEqual([1, true]);
    expect(s.changed(run)).toEqual(["first.txt", "greeting.txt", "midway.txt"]);
    expect(repo.git("for-each-ref", `refs/drover/${id}`)).toContain("handover-2");
    expect(workersOf(s, "apply")).toEqual(["one", "one", "two"]);
    const [before, , after] = s.calls("apply");
    expect(after.session).not.toBe(before.session);
    expect(after.prompt).toMatch(/Add a greeting.*- intake \(visit 1\).*- plan \(visit 1\)/s);
    expect(run.steps.find(({ name }) => name === "apply").context.reason).toBe("session_lost");
    expect(noteCodes(run)).toEqual(expect.arrayContaining(["recovered", "worker_changed"]));
  });

  test("with no bucket and no forge, a queue merges into the person's own checkout", async (context) => {
    const s = withQueue(scratch({ agent: LITERAL_AGENT, finished: context.onTestFinished }));
    await onTemporal(context, s, { bare: true }).worker("one");
    for (const name of ["a", "b"]) await s.add(name);
    s.commit({ "evening.txt": "Before their turn came.\n" });
    expect((await s.queue("start", "--yes", "--no-rehearse")).code).toBe(0);
    expect(await s.queue("merge", "--yes")).toMatchObject({ code: 0, reason: null });
    expect([text(join(s.repo, "b.txt")), s.git("status", "--short")]).toEqual(["a evening\n", ""]);
    const { files, change } = await s.run("show", s.ids.b);
    expect(s.git("rev-parse", "main^{tree}")).toBe(
      s.git("rev-parse", `${change.proof.commit}^{tree}`),
    );
    expect(text(join(files.plan, "../.status.yaml"))).toContain("ship: done");
  });

  test("a run that ends just as its history is renewed still has its folders removed", async (context) => {
    const s = flow("a [prompt=Go] start -> a -> exit", { finished: context.onTestFinished });
    const afterEachEffect = { "limit.historyCount.suggestContinueAsNew": 10 };
    const server = await startTemporal(s.dir, afterEachEffect, LAZY_GC);
    context.onTestFinished(() => server?.stop());
    const settings = { bare: true, address: server?.address };
    await onTemporal(context, s, settings).worker("one");
    expect((await s.go()).code).toBe(0);
    await vi.waitUntil(() => readdirSync(join(s.home, "workers/1/worktrees")).length === 0, 30_000);
  });

  test("two people who open a queue at once open the same one", async (context) => {
    const s = onTemporal(context, scratch({ finished: context.onTestFinished }));
    const other = join(s.dir, "other");
    cpSync(s.home, other, { recursive: true });
    const add = (home) => s.start(["queue", "add", "Greet"], { env: { DROVER_HOME: home } }).done;
    expect(await Promise.all([s.home, other].map(add))).toMatchObject([{ code: 0 }, { code: 0 }]);
    const { runs } = await s.run("ls", "--all");
    expect(runs.map(({ kind }) => kind).sort()).toEqual(["change", "change", "queue"]);

    const { backend } = await openCluster({ cwd: s.repo, env: s.env }, new Home(s.env));
    context.onTestFinished(() => backend.close());
    const filters = [
      { kind: "queue", open: true, updatedSince: Date.parse(runs[0].createdAt) - 60_000 },
      { repo: join(s.repo, ".git") },
      { repo: '/another "one"' },
      { updatedSince: Date.now() + 60_000 },
    ];
    const selected = await Promise.all(filters.map((filter) => backend.list(filter)));
    expect(selected.map(({ length }) => length)).toEqual([1, 2, 0, 0]);
  });

  test("a gate that is answered with no worker up is delivered, and threads outlast continue-as-new", async (context) => {
    const s = flow(
      `node [fidelity=full] a [thread_id=x] b [thread_id=y] g [shape=hexagon]
       c [thread_id=x] d [thread_id=y] e [thread_id=x] start -> a -> b -> g g -> c [label=Go] c -> d -> e -> exit`,
      { finished: context.onTestFinished },
    );
    const one = await onTemporal(context, s).worker("one");
    const { id } = await s.go();
    expect((await one.stop("SIGTERM")).code).toBe(0);

    expect(await s.run("answer", id, "Go")).toMatchObject({
      code: 3,
      reason: { code: "no_worker" },
    });
    expect((await s.run("answer", id, "Go")).code).toBe(2);
    expect(s.calls("c")).toEqual([]);
    const before = (await s.executions(id)).length;

    await s.worker("one");
    await until(() => s.calls("e").length > 0);
    expect(trace(await s.run("resume", id))).toBe("a b g c d e");
    const [x, y, ...later] = s.calls().map(({ session }) => session);
    expect([x === y, ...later]).toEqual([false, x, y, x]);
    expect((await s.executions(id)).length).toBeGreaterThan(before);
  });

  test("a draining worker hands over a turn's edits, and a script that dies with its worker is not repeated unasked", async (context) => {
    const a = (t) => {
      if (t.n > 1) return t.fs.readFileSync("half", "utf8");
      t.write("half", "Half done.\n");
      return t.hang();
    };
    const script = 'echo $WORKER >> \\"$SCRATCH/ran\\"; [ $WORKER = one ] || sleep 9999';
    const s = flow(`a; b [script="${script}"] start -> a -> b -> exit`, {
      agent: { a },
      finished: context.onTestFinished,
    });
    const one = await onTemporal(context, s, QUICKLY).worker("one", "--drain", "0s");
    const running = s.go();
    await s.hanging();
    const two = await s.worker("two");
    expect((await one.stop("SIGTERM")).code).toBe(0);
    rmSync(one.dir, { recursive: true });
    await until(() => existsSync(join(s.dir, "ran")));
    await s.worker("one");
    await two.stop("SIGKILL");

    const parked = await running;
    expect([parked.reason.code, lines(join(s.dir, "ran"))]).toEqual([
      "script_interrupted",
      ["two"],
    ]);
    const run = await s.run("resume", parked.id);
    expect([run.code, s.shipped(run, "half")]).toEqual([0, "Half done."]);
    expect(workersOf(s, "a")).toEqual(["one", "two"]);
  });

  test("places, breakers and budgets hold across workers", async (context) => {
    const a = async (t) => {
      if (t.prompt.includes("limited")) return "You've hit your limit. Try again in 2 hours.";
      t.fs.mkdirSync(`${t.scratch}/only-one`);
      await new Promise((resolve) => setTimeout(resolve, 2000));
      return t.fs.rmdirSync(`${t.scratch}/only-one`);
    };
    const s = flow("a [max_retries=0] start -> a -> exit", {
      agent: { a },
      config: { agent: { max_concurrent: 1, max_attempts: 1 }, budget: { day: { turns: 2 } } },
      beside: { "limited.dot": graphOf('a [prompt="limited"] start -> a -> exit') },
      finished: context.onTestFinished,
    });
    onTemporal(context, s);
    const workers = await Promise.all(["one", "two"].map((it) => s.worker(it, "--slots", "1")));
    expect((await Promise.all([s.go(), s.go()])).map(trace)).toEqual(["a", "a"]);
    expect(workersOf(s).sort()).toEqual(["one", "two"]);

    const spent = await s.run("run", join(s.dir, "flow/limited.dot"));
    expect([spent.reason.code, s.calls().length]).toEqual(["daily_budget_spent", 2]);
    const limited = await s.run("resume", spent.id, "--budget", "day.turns=9", "--no-wait");
    expect([limited.code, limited.reason.code]).toEqual([3, "usage_limit"]);
    await workers[["one", "two"].indexOf(workersOf(s)[2])].stop("SIGTERM");
    expect((await s.go("--no-wait")).reason.code).toBe("usage_limit");
    expect(s.calls()).toHaveLength(3);
  });
});
