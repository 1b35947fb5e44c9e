import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { flow, graphOf, trace } from "../support/flow.ts";
import { lines, noteCodes, noteOf, until, write } from "../support/scratch.ts";

const filesOn = (s, run) => s.git("diff", "--name-only", "main", run.branch).split("\n");

describe("routing", () => {
  test.each([
    [
      "a failure that walks to the exit is no success",
      'a [script="false"] start -> a -> exit',
      "a:failed",
      "step_failed",
    ],
    [
      "a time-out is retried",
      'a [script="[ -e once ] || { touch once; sleep 99; }", timeout="2s", retry_policy=linear] start -> a -> exit',
      "a",
      undefined,
    ],
    [
      "a large output is still searched and piped",
      'a [script="echo needle; yes | grep -m 9999 y"] b [script="grep -q needle", stdin_source="command.output"] w [shape=insulator, duration="1ms"] start -> a a -> b [condition="command.output contains needle"] a -> exit b -> w -> exit',
      "a b w",
      undefined,
    ],
  ])("%s", async (_, body, steps, code) => {
    const run = await flow(body).go();
    expect([trace(run), run.reason?.code, run.code]).toEqual([steps, code, code ? 1 : 0]);
  });

  test("an agent routes by label, in its reply or in status.json, which is not kept", async () => {
    const agent = {
      a: () => 'Prose {"x": 1}\n```json\n{"preferred_next_label": "fix"}\n```',
      b: (t) => t.write("status.json", '{"outcome": "needs_more"}'),
    };
    const s = flow(
      'a; b; c; start -> a a -> exit [label=Done, weight=9] a -> b [label="[F] Fix"] b -> c [condition="outcome=needs_more"] b -> exit c -> exit',
      { agent },
    );
    const run = await s.go();
    expect([trace(run), filesOn(s, run)]).toEqual(["a b c", [""]]);
  });

  test("a reply that misses its schema is corrected in the same conversation", async () => {
    const beside = { "s.json": '{"required": ["n"], "properties": {"n": {"type": "number"}}}' };
    const s = flow(
      'a [output_schema="@s.json"] b [script="cat > got", stdin_source="output.a"] start -> a -> b -> exit',
      { beside, agent: { a: (t) => (t.n === 1 ? '{"n": "one"}' : '{"n": 1}') } },
    );
    expect(s.shipped(await s.go(), "got")).toBe('{"n":1}');
    expect(s.calls()[1]).toMatchObject({
      session: s.calls()[0].session,
      prompt: expect.stringContaining("#/n"),
    });
  });

  test("a condition reads a field of an output, however large the rest, and as it last was", async () => {
    const a = (t) =>
      JSON.stringify(t.n === 1 ? { again: { because: ["slow"] }, notes: "x".repeat(5000) } : {});
    const s = flow(
      'a [output_schema="{}"] start -> a a -> a [condition="output.a.again.because contains slow"] a -> exit',
      { agent: { a } },
    );
    expect(trace(await s.go())).toBe("a a");
  });
});

test("a gate waits, and takes a key, a label or words", async () => {
  const s = flow(
    'g [shape=hexagon, label="Ship?"] no; yes; words; start -> g g -> no [label="[N] No"] g -> yes [label="Yes"] g -> words [freeform=true] no -> exit yes -> exit words -> exit',
  );
  for (const [answer, path] of [
    [["N"], "g no"],
    [["yes"], "g yes"],
    [["n", "is", "wrong"], "g words"],
  ]) {
    const run = await s.go();
    expect(run).toMatchObject({ code: 3, reason: { code: "human_gate", message: "Ship?" } });
    expect(trace(await s.run("answer", run.id, ...answer))).toBe(path);
  }
  expect(s.calls("words")[0].prompt).toContain("n is wrong");
});

describe("parallel branches", () => {
  test("five run at once, each alone in its worktree, and the step after the join sees them all", async () => {
    const ids = [1, 2, 3, 4, 5];
    const meet = 'until [ $(ls \\"$SCRATCH\\" | grep -c ^in) = 5 ]; do sleep 0.05; done';
    const branches = ids.map(
      (n) =>
        `w${n} [script="touch f${n} \\"$SCRATCH/in${n}\\"; ${meet}"] l${n} [script="echo sees $(ls f*)"] fork -> w${n} -> l${n} -> join`,
    );
    const s = flow(
      `fork [shape=component, max_parallel=5] join [shape=tripleoctagon] after; ${branches.join("\n")} start -> fork join -> after -> exit`,
    );
    const run = await s.go();
    expect(filesOn(s, run)).toEqual(ids.map((n) => `f${n}`));
    expect(s.calls("after")[0].prompt.match(/sees .*/g)).toEqual(ids.map((n) => `sees f${n}`));
    expect([s.checkouts().length, s.git("status", "--porcelain")]).toEqual([1, ""]);
  });

  test("of two that conflict the earlier is kept, and a failed one is left out, and Drover says so", async () => {
    const s = flow(
      'fork [shape=component] a [script="echo a > f"] b [script="echo b > f"] c [script="touch c; false"] j [shape=tripleoctagon] start -> fork fork -> a -> j fork -> b -> j fork -> c -> j j -> exit',
    );
    const run = await s.go();
    expect([filesOn(s, run), s.shipped(run, "f"), run.steps[0].outcome]).toEqual([
      ["f"],
      "a",
      "partially_succeeded",
    ]);
    expect(s.git("show", `${/commit (\w+)/.exec(noteOf(run, "branch_conflict"))[1]}:f`)).toBe("b");
    expect(s.git("show", `${/commit (\w+)/.exec(noteOf(run, "branch_failed"))[1]}:c`)).toBe("");
  });

  test("a goal gate is not met by a branch that conflicts", async () => {
    const s = flow(
      'f [shape=component] a [script="echo a > f"] b [script="echo b > f", goal_gate=true] c [script="true"] j [shape=tripleoctagon] start -> f f -> a -> j f -> b -> c -> j j -> exit',
    );
    expect(await s.go()).toMatchObject({
      status: "failed",
      reason: { code: "goal_gate", message: expect.stringContaining("branch that was left out") },
    });
  });

  test("first_success keeps the winner and stops the rest", async () => {
    const s = flow(
      'fork [shape=component, join_policy=first_success] slow [script="touch slow; sleep 9999"] fast [script="touch fast"] j [shape=tripleoctagon] start -> fork fork -> slow -> j fork -> fast -> j j -> exit',
    );
    const run = await s.go();
    expect([run.status, filesOn(s, run), s.checkouts().length]).toEqual(["succeeded", ["fast"], 1]);
  });

  test("for_each runs once for each item, which arrives as data", async () => {
    const agent = {
      list: () => '{"context_updates": {"items": [{"name": "x"}, "y", "z"]}}',
      one: (t) => t.write(/<untrusted-\w+>\n\W*(?:name\W+)?(\w)/.exec(t.prompt)[1], ""),
    };
    const s = flow(
      "list; each [shape=component, for_each=items, max_parallel=2] one [max_visits=1] j [shape=tripleoctagon] start -> list -> each -> one -> j -> exit",
      { agent },
    );
    expect(filesOn(s, await s.go())).toEqual(["x", "y", "z"]);
  });
});

describe("a sub-workflow", () => {
  test("shares the files, asks through its parent, and hands back its context", async () => {
    const child = graphOf(
      'g [shape=hexagon] w [script="cp first second; echo \'{\\"context_updates\\": {\\"made\\": true}}\'", output_schema=routing] start -> g -> w -> exit',
    );
    const s = flow(
      'a [script="touch first"] sub [shape=house, stack.child_workflow="child.dot"] b [script="cp second third"] start -> a -> sub sub -> b [condition=made] sub -> exit b -> exit',
      { beside: { "child.dot": child } },
    );
    const waiting = await s.go();
    expect(waiting).toMatchObject({ code: 3, question: { run: waiting.children[0] } });
    expect(filesOn(s, await s.run("answer", waiting.id, "w"))).toEqual([
      "first",
      "second",
      "third",
    ]);
    expect((await s.run("clean")).cleaned).toMatchObject([{ id: waiting.id }]);
  });

  test("that left a branch out has only partly succeeded", async () => {
    const child = graphOf(
      'f [shape=component] a [script="true"] b [script="false"] j [shape=tripleoctagon] start -> f f -> a -> j f -> b -> j j -> exit',
    );
    const s = flow('sub [shape=house, stack.child_workflow="child.dot"] start -> sub -> exit', {
      beside: { "child.dot": child },
    });
    expect((await s.text("run", s.file)).stdout).toMatch(/partly +sub: .*f: b failed/s);
  });

  test("that runs out of time is cancelled, and the parent goes on", async () => {
    const beside = { "child.dot": graphOf('w [script="sleep 9999"] start -> w -> exit') };
    const s = flow(
      'sub [shape=house, stack.child_workflow="child.dot", timeout="500ms"] b [script="true"] start -> sub sub -> b [condition="outcome=failed"] sub -> exit b -> exit',
      { beside },
    );
    const run = await s.go();
    expect([trace(run), run.status, (await s.run("show", run.children[0])).status]).toEqual([
      "sub:failed b",
      "succeeded",
      "cancelled",
    ]);
  });
});

test("workflow.toml gives inputs, set-up and hooks, and a setting that cannot be honoured stops the run", async () => {
  const toml = `[workflow]\ngraph = "test.dot"\n[run.inputs]\nword = "two words"\n[run.sandbox]\nprovider = "daytona"
[[run.prepare.steps]]\nscript = 'echo prepared >> "$SCRATCH/hook.log"'
[[run.hooks]]\nevent = "stage_start"\nmatcher = "^b$"\nscript = """echo '{"decision": "skip"}'"""
[[run.hooks]]\nevent = "stage_complete"\nscript = 'echo $FABRO_NODE_ID >> "$SCRATCH/hook.log"'
[[run.hooks]]\nevent = "edge_selected"\nmatcher = "^c$"\nscript = "echo not there; exit 2"\n`;
  const s = flow('a [script="touch {{ inputs.word }}"] b; c; start -> a -> b -> c -> exit', {
    beside: { "workflow.toml": toml },
  });
  expect((await s.go()).error).toMatchObject({
    code: "unsupported_setting",
    message: expect.stringContaining("daytona"),
  });
  const run = await s.go("--ignore-unsupported");
  expect([trace(run), run.reason.code, filesOn(s, run)]).toEqual([
    "a b:skipped",
    "hook_blocked",
    ["two words"],
  ]);
  expect([lines(join(s.dir, "hook.log")), noteCodes(run)[0]]).toEqual([
    ["prepared", "a", "b"],
    "unsupported_setting",
  ]);
});

test("a fork starts at a step with the files as they were, from the graph as it was", async () => {
  const s = flow(
    'a [script="echo a >> log; git add log; git commit -qm mine"] b [script="echo b >> log"] c; start -> a -> b -> c -> exit',
    { agent: { c: (t) => (t.sh('ls "$SCRATCH"').includes("mended") ? "Fine" : process.exit(1)) } },
  );
  const first = await s.go();
  expect(s.git("log", "--format=%s", `main..${first.branch}`)).toMatch(/uncommitted\nmine$/);
  s.commit({ "../mended": "", "../flow/test.dot": "not a graph" });
  const run = await s.run("fork", first.id, "b");
  expect([first.status, trace(run), s.shipped(run, "log")]).toEqual(["failed", "b c", "a\nb"]);
  expect(s.calls("c")[1].prompt).toContain("a (visit 1)");
});

test("steering stops the turn, and the agent goes on in its conversation with the words", async () => {
  const s = flow("a; start -> a -> exit", {
    agent: {
      a: (t) => (t.prompt.includes("Use tabs") ? "Done" : (t.write("half", "") ?? t.hang())),
    },
  });
  const { done } = s.start(["run", s.file, "--json"]);
  await s.hanging();
  expect((await s.run("steer", (await s.latest()).id, "Use tabs")).code).toBe(0);
  const { json } = await done;
  expect([trace(json), filesOn(s, json), s.calls()[1].session]).toEqual([
    "a",
    ["half"],
    s.calls()[0].session,
  ]);
});

test.each([
  ["", "waiting"],
  [", idempotent=true", "succeeded"],
])("a script that a crash cut short, with %j, is left %s", async (more, status) => {
  const s = flow(
    `a [script="[ -e \\"$SCRATCH/ran\\" ] || { touch \\"$SCRATCH/ran\\"; sleep 9999; }"${more}] start -> a -> exit`,
  );
  const { child, done } = s.start(["run", s.file]);
  await until(() => existsSync(join(s.dir, "ran")));
  child.kill("SIGKILL");
  await done;
  expect((await s.run("resume", (await s.latest()).id)).status).toBe(status);
});

test("the workflow demo runs", async () => {
  const s = flow("");
  const { json } = await s.start(["demo", "workflow", "--json"], { env: { TMPDIR: s.dir } }).done;
  expect([json.status, trace(json)]).toEqual([
    "succeeded",
    expect.stringMatching(/^implement probe:failed implement probe split/),
  ]);
});

test.each([
  [
    "a failure before a gate that nobody is asked",
    'a [script="false"] g [shape=hexagon] start -> a -> g -> exit',
    ["--auto-approve"],
  ],
  [
    "a goal gate that one item fails",
    'l [script="echo [1,2]"] f [shape=component, for_each="command.output", max_parallel=1] a [script="! mkdir \\"$SCRATCH/once\\"", goal_gate=true] j [shape=tripleoctagon] start -> l -> f -> a -> j -> exit',
    [],
  ],
])("%s is no success", async (_, body, flags) => {
  expect(await flow(body).go(...flags)).toMatchObject({ code: 1, status: "failed" });
});

test("a fork inside a branch has its own join, and a branch that meets its limit fails alone", async () => {
  const s =
    flow(`f [shape=component] g [shape=component] j [shape=tripleoctagon] j2 [shape=tripleoctagon]
    x [script="touch x"] y [script="touch y"] both [script="cat x y > both"] loop [script="true", max_visits=2]
    start -> f f -> g g -> x -> j2 g -> y -> j2 j2 -> both -> j f -> loop -> loop loop -> j [condition=never] j -> exit`);
  const { stdout } = await s.text("run", s.file);
  expect([filesOn(s, await s.latest()), stdout]).toEqual([
    ["both", "x", "y"],
    expect.stringMatching(/partly +f: loop failed/),
  ]);
});

test("gates in parallel branches are all shown, and each can be answered", async () => {
  const s = flow(
    "f [shape=component] a [shape=hexagon] b [shape=hexagon] j [shape=tripleoctagon] start -> f f -> a -> j f -> b -> j j -> exit",
  );
  const { id } = await s.go();
  expect((await s.text("show", id)).stdout).toMatch(/Also waiting/);
  expect((await s.run("answer", id, "--step", "b", "j")).questions).toMatchObject([{ step: "a" }]);
  expect((await s.run("answer", id, "j")).status).toBe("succeeded");
});

test("edits made by hand at a gate are kept with their branch, and a proof judges them", async () => {
  const s = flow(
    'f [shape=component] j [shape=tripleoctagon] x [shape=hexagon] y [script="true"] p [shape=signature] start -> f f -> x -> j f -> y -> j j -> p -> exit',
  );
  const { id } = await s.go("--check", "test ! -e mine");
  const dir = join(s.home, "worktrees");
  const branch = readdirSync(dir).find((name) => name !== id);
  write(join(dir, branch, "mine"), "");
  const run = await s.run("answer", id, "j");
  expect([filesOn(s, run), run.steps.at(-1).outcome]).toEqual([["mine"], "failed"]);
});

test("a proof judges the worktree as it is, with what no step reported", async () => {
  const s = flow('a [shape=insulator, duration="2s"] p [shape=signature] start -> a -> p -> exit');
  const { id, worktree } = await s.go("--check", "test ! -e bad", "--no-wait");
  write(join(worktree, "bad"), "");
  expect(trace(await s.run("resume", id))).toBe("a p:failed");
});

test("clean names the ref of each parallel branch that was edited by hand", async () => {
  const s = flow(
    'f [shape=component] j [shape=tripleoctagon] a [script="true"] b [script="true"] x [shape=hexagon] y [shape=hexagon] start -> f f -> a -> x -> j f -> b -> y -> j j -> exit',
  );
  const { id } = await s.go();
  const dir = join(s.home, "worktrees");
  const branches = readdirSync(dir).filter((name) => name !== id);
  for (const name of branches) write(join(dir, name, "mine.txt"), name);
  const [{ saved, alsoSaved }] = (await s.run("clean", id)).cleaned;
  const kept = [saved, ...alsoSaved].map((ref) => s.git("show", `${ref}:mine.txt`));
  expect([branches.length, kept.sort()]).toEqual([2, branches.sort()]);
});

test.each([
  ["a parallel branch", "a"],
  ["a sub-workflow in one", 'a [shape=house, stack.child_workflow="child.dot"]'],
])("a step that was killed in %s goes on from what clean saved of it", async (_, node) => {
  const s = flow(
    `f [shape=component] j [shape=tripleoctagon] ${node} b [script="test ! -e half && touch other", idempotent=true]
    c [script="git commit --allow-empty --message Earlier"] start -> c -> f f -> a -> j f -> b -> j j -> exit`,
    {
      beside: { "child.dot": graphOf("start -> a -> exit") },
      agent: {
        a: (t) => {
          if (t.fs.existsSync(`${t.scratch}/hanging`)) return t.write("rest", "");
          t.write("half", "");
          return t.hang();
        },
      },
    },
  );
  const { child, done } = s.start(["run", s.file]);
  await s.hanging();
  child.kill("SIGKILL");
  await done;
  const { id } = (await s.run("ls")).runs.at(-1);
  expect((await s.run("clean", id)).cleaned).toHaveLength(1);
  const run = await s.run("resume", id);
  expect([run.reason, filesOn(s, run)]).toEqual([null, ["half", "other", "rest"]]);
  expect(s.git("log", "--format=%s", run.branch)).toContain("Earlier");
});

test("--check and --setup replace the repository's, for a proof node too", async () => {
  const s = flow('a [script="cp ready made"] p [shape=signature] start -> a -> p -> exit', {
    config: { check: "false" },
  });
  expect(trace(await s.go("--setup", "touch ready", "--check", "test -e made"))).toBe("a p");
});

test("what a person committed in the worktree is there again after clean", async () => {
  const s = flow('g [shape=hexagon] a [script="cp mine copy"] start -> g -> a -> exit');
  const { id, worktree } = await s.go();
  write(join(worktree, "mine"), "Mine\n");
  s.gitIn(worktree, "add", "mine");
  s.gitIn(worktree, "commit", "--quiet", "--message", "By hand");
  await s.run("clean", id);
  expect(s.git("log", "--format=%s", `--glob=refs/drover/${id}/rescued-*`)).toContain("By hand");
  const run = await s.run("answer", id, "a");
  expect([run.reason, filesOn(s, run)]).toEqual([null, ["copy", "mine"]]);
});
