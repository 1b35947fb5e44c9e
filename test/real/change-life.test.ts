import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { openApp } from "../../src/app/open.ts";
import { listUnarchived } from "../../src/app/runs.ts";
import { KINDS } from "../../src/features/all.ts";
import { scratch, stepNames, write } from "../support/scratch.ts";

const read = (s, path) => readFileSync(join(s.repo, path), "utf8");

test("a local merge is proved on the current base, and never disturbs uncommitted work", async () => {
  const s = scratch();
  const { id, change } = await s.do();
  const main = s.commit({ "other.txt": "" });
  write(join(s.repo, "greeting.txt"), "mine");
  write(join(s.repo, "README.md"), "edited");
  expect(await s.run("change", "merge", id)).toMatchObject({
    code: 1,
    error: { code: "checkout_in_the_way" },
  });
  expect([s.git("rev-parse", "main"), read(s, "greeting.txt")]).toEqual([main, "mine"]);

  s.git("clean", "--force", "--quiet");
  const merged = await s.run("change", "merge", id);
  expect(merged).toMatchObject({ code: 0, change: { merged: s.git("rev-parse", "main") } });
  expect([merged.change.proof.commit, s.git("rev-parse", "main^")]).toEqual([
    merged.change.merged,
    main,
  ]);
  expect(merged.change.commit).not.toBe(change.commit);
  expect([s.git("status", "--porcelain"), read(s, "README.md"), s.calls().length]).toEqual([
    "M README.md",
    "edited",
    4,
  ]);
});

test("a backlog item is drafted, clarified, built, read and archived", async () => {
  const s = scratch();
  const { id: item } = await s.run("backlog", "add", "Add a greeting\n- [ ] [zzzz] in two lines");
  expect((await s.run("do", "zzzz")).error.code).toBe("unknown_item");
  const { id, code, change } = await s.run("change", "new", item);
  expect([code, change.progress.intake, change.source.id]).toEqual([0, "ready", item]);
  expect((await s.run("change", "clarify", "In French, please")).change.progress.intake).toBe(
    "ready",
  );
  expect(s.calls().map(({ prompt }) => /in two lines|In French/.exec(prompt)[0])).toEqual([
    "in two lines",
    "In French",
  ]);
  expect((await s.run("change", "archive")).error.code).toBe("change_unfinished");

  const late = await s.run("change", "continue", "--agent", "mine", "--model", "other");
  expect(late.error.message).toContain("too late for --model.");
  expect(await s.run("do", item, "--full")).toMatchObject({ id, status: "succeeded" });
  expect((await s.text("change", "diff")).stdout).toMatch(/^diff --git.*\+hello\n$/s);
  await s.run("change", "archive");
  expect([(await s.run("backlog")).items, (await s.run("change", "list")).changes]).toEqual([
    [],
    [],
  ]);
  const app = openApp({ kinds: KINDS, cwd: s.repo, env: s.env });
  const listed = async (everywhere) => (await listUnarchived(app, everywhere).next()).value;
  expect([await listed(false), await listed(true)]).toMatchObject([[], [{ id }]]);
  expect(await s.run("change", "restore", id.slice(0, 5))).toMatchObject({
    name: id,
    state: "ready",
  });
  expect(await s.run("stats")).toMatchObject({
    changes: 1,
    lightEligible: 1,
    lanes: [{ timed: 0 }, { timed: 1 }, { timed: 0 }],
  });
});

test("an adopted branch enters at review with apply skipped, and is itself never moved", async () => {
  const s = scratch();
  const refusal = async (...args) => (await s.run("change", "adopt", ...args)).error.code;
  expect(await refusal()).toBe("default_branch");
  s.git("switch", "--quiet", "--create", "mine");
  expect([await refusal(), s.git("for-each-ref", "refs/drover")]).toEqual(["empty_diff", ""]);
  const mine = s.commit({ "mine.txt": "by hand\n" }, "My work");
  const run = await s.run("change", "adopt");
  expect(stepNames(run)).toEqual(["worktree", "baseline", "intake", "proof", "review"]);
  expect(run.change).toMatchObject({
    lane: "full",
    commit: mine,
    proof: { commit: mine, verdict: "proven" },
    progress: { apply: "skipped", review: "done", ship: "done" },
  });
  expect(s.calls().map(({ prompt }) => prompt.includes("+by hand"))).toEqual([true, true]);
  expect([await refusal(), s.git("rev-parse", "mine")]).toEqual(["already_a_change", mine]);
});

test("a Linear id is looked up with a key that no agent gets", async () => {
  const asked = [];
  const server = createServer(async (request, response) => {
    const { id } = (await json(request)).variables;
    asked.push(request.headers.authorization);
    const issue = {
      title: "Say hello",
      description: "To everyone.",
      url: "https://linear.invalid/DEV-7",
    };
    response.end(
      JSON.stringify(
        id === "DEV-7"
          ? { data: { issue } }
          : { data: null, errors: [{ message: "Entity not found" }] },
      ),
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close());
  const s = scratch({
    config: { linear: { api_url: `http://127.0.0.1:${server.address().port}` } },
  });
  expect((await s.run("do", "DEV-7")).error.code).toBe("tracker_token_missing");
  s.env.LINEAR_API_KEY = "dummy-key-1";
  expect(await s.run("do", "DEV-8")).toMatchObject({ code: 2, error: { code: "unknown_issue" } });
  expect((await s.run("change", "new", "DEV-7")).change.source).toMatchObject({
    kind: "linear",
    id: "DEV-7",
  });
  const [{ prompt, env }] = s.calls();
  expect([prompt.includes("Say hello\n\nTo everyone."), env.LINEAR_API_KEY, asked[1]]).toEqual([
    true,
    undefined,
    "dummy-key-1",
  ]);
});
