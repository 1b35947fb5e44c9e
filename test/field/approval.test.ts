import { describe, expect, test } from "vitest";
import { hosted } from "../support/hosted.ts";
import { LITERAL_AGENT, withQueue } from "../support/queue.ts";
import { scratch } from "../support/scratch.ts";

const REVISING = {
  apply: (t) => {
    t.write(t.prompt.includes("UNSEEN") ? "unseen.txt" : `${process.env.DROVER_RUN}.txt`, "");
    t.tick();
  },
};

describe.concurrent("approval", () => {
  test("of a queue's merge outlasts a clean rebase, and not a revision", async ({
    onTestFinished: finished,
  }) => {
    const { s, repo } = await hosted({ finished, agent: REVISING });
    withQueue(s);
    for (const name of "ab") await s.add(name);
    await s.queue("start", "--yes", "--parallel", "2");
    repo.commit("main", { moved: "" });
    repo.onHead = (commit) => repo.report(commit, { state: "failure" });
    expect(s.states(await s.queue("merge", "--yes"))).toEqual({ a: "halted", b: "halted" });

    repo.onHead = (commit) => repo.report(commit, { state: "success" });
    for (const { head } of repo.pulls) repo.onHead(head);
    await s.run("change", "revise", s.ids.a, "UNSEEN");
    const resumed = await s.queue("resume");
    expect([s.states(resumed), s.entry(resumed, "a").reason?.code]).toEqual([
      { a: "halted", b: "merged" },
      "head_moved",
    ]);
    expect(s.states(await s.queue("merge", "--yes"))).toEqual({ a: "merged", b: "merged" });
  });

  test("of a start is for the entries that it listed", async ({ onTestFinished: finished }) => {
    const s = withQueue(scratch({ finished, agent: LITERAL_AGENT }));
    await s.add("a");
    const { id } = await s.queue("start");
    await s.add("b");
    const ran = await s.run("answer", id, "yes");
    expect([s.states(ran), ran.reason?.code]).toEqual([{ a: "done", b: "skipped" }, "not_started"]);
    expect(s.states(await s.queue("start", "--yes"))).toEqual({ a: "done", b: "done" });
  });
});

describe.concurrent("on GitHub", () => {
  const refusal = async (s, id) => (await s.run("change", "merge", id)).error?.code;

  test("an admin's token merges only what the rules let any member merge", async ({
    onTestFinished: finished,
  }) => {
    const { s, repo } = await hosted({ finished });
    const { id } = await s.do();
    Object.assign(repo, { isAdmin: true, ruledBy: "protection", approvals: 1, isBlocked: true });
    expect([await refusal(s, id), repo.merges]).toEqual(["merge_blocked", []]);
    repo.say(1, { kind: "review", body: "", verdict: "approve" });
    expect([await refusal(s, id), repo.merges]).toEqual(["merge_blocked", []]);
    repo.isBlocked = false;
    expect([await refusal(s, id), repo.merges.length]).toEqual([undefined, 1]);
  });

  test.for([
    ["skips", "skipped", 4],
    ["fails", "failure", 2],
  ])(
    "CI that %s a draft costs no repair, and is waited for once the draft is ready",
    async ([, onDraft, looks], { onTestFinished: finished }) => {
      const { s, hub, repo } = await hosted({ finished });
      repo.onHead = (commit) =>
        repo.run(commit).job("test", onDraft, "This pull request is a draft.").end(onDraft);
      let run = null;
      // It shows only after some looks, and then waits for a runner.
      repo.onReady = (commit) => {
        hub.trouble("GET /actions/runs", { times: looks - 1 });
        hub.trouble("GET /actions/runs", {
          after() {
            run = repo.run(commit);
          },
        });
      };
      const { id, status } = await s.do();
      expect([status, s.calls("review-pr")]).toEqual(["succeeded", []]);
      expect([await refusal(s, id), repo.merges]).toEqual(["ci_pending", []]);
      run.job("test", "success").end("success");
      expect([await refusal(s, id), repo.merges.length]).toEqual([undefined, 1]);
    },
  );

  test("a run that was queued and then had nothing to do holds no merge back", async ({
    onTestFinished: finished,
  }) => {
    const { s, hub, repo } = await hosted({ finished });
    repo.onHead = (commit) => {
      const run = repo.run(commit);
      hub.trouble("GET /actions/runs", { after: () => run.job("docs", "skipped").end("skipped") });
    };
    const { id, status } = await s.do();
    expect([status, await refusal(s, id), repo.merges.length]).toEqual(["succeeded", undefined, 1]);
  });

  test("Copilot's own check is not CI, and neither is a run that a later one cancelled", async ({
    onTestFinished: finished,
  }) => {
    const { s, repo } = await hosted({ finished });
    repo.onHead = (commit) => {
      repo.report(commit, { name: "copilot-pull-request-reviewer", state: "failure", log: "" });
      repo.run(commit).job("test", "cancelled").end("cancelled");
      repo.run(commit).job("test", "success").end("success");
    };
    const { status, change } = await s.do();
    expect([status, change.ci, s.calls("review-pr")]).toEqual(["succeeded", "passed", []]);
  });
});
