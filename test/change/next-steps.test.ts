import { describe, expect, test } from "vitest";
import { verdict } from "../../src/cli/render/run.ts";
import { Style } from "../../src/cli/render/style.ts";
import { terminal } from "../../src/features/change/cli/terminal.ts";
import { closedByHand } from "../../src/features/change/machine/review-pr.ts";
import { PUBLISHED, stage } from "./stage.ts";

const MERGE = { type: "merge", method: "squash" };
const REVISE = { type: "revise", words: null, gist: "" };

async function shown(s) {
  const lines = verdict(new Style({}, {}), await s.view(), { view: terminal, here: true });
  return lines.join("\n");
}

async function shipped(effects) {
  const s = stage({ effects, agent: { apply: (t) => t.apply(`version ${t.n}`) } });
  await s.do();
  return s;
}

describe("a secret that only a shipped change's history holds", () => {
  async function stopped() {
    let pushes = 0;
    const stop = { found: [], place: "history", ids: "ids", keeps: null };
    const publish = ({ commit }) => (++pushes === 2 ? { secret: { ...stop, commit } } : PUBLISHED);
    const s = await shipped({ publish });
    const { reason } = await s.send({ type: "offer", forge: { kind: "github" } });
    expect(reason.code).toBe("secret_in_history");
    return s;
  }

  test("is left out of a new commit by a revision with no words", async () => {
    const s = await stopped();
    expect([(await s.send(REVISE)).status, s.commits.length]).toEqual(["succeeded", 2]);
  });

  test("asks only for a resume once it is accepted", async () => {
    const s = await stopped();
    await s.send({ type: "accept", commit: (await s.view()).change.commit });
    expect((await shown(s)).match(/drover .*/g)).toEqual(["drover resume sim"]);
    expect((await s.resume()).status).toBe("succeeded");
  });
});

describe("a change that its merge found in conflict", () => {
  async function inConflict() {
    const s = await shipped({
      "merge-change": () => ({ behind: "main" }),
      restack: ({ markConflicts }) =>
        markConflicts ? { refused: { code: "branch_diverged" } } : { conflict: ["a"] },
      "close-pull": () => ({ merged: null }),
    });
    await s.send(MERGE);
    return s;
  }

  test("says so, and gives the revision in place of a merge", async () => {
    const s = await inConflict();
    const text = await shown(s);
    expect(text).toMatch(/^Not merged\. It conflicts with main.*drover change revise sim/s);
    expect(text).not.toContain("merge it");
    const { reason, choices } = terminal.report(await s.view(), { section: "ready" });
    expect([reason.code, choices.map(({ label }) => label)]).toEqual(["merge_conflict", ["look"]]);
  });

  test("has no remedy that the run would refuse", async () => {
    const s = await inConflict();
    await s.send(REVISE);
    await s.send({ type: "cancel" });
    expect((await s.view()).change.notMerged.remedies).toEqual([]);
  });

  test("is no longer called so once it is rejected", async () => {
    const s = await inConflict();
    expect((await s.send({ type: "reject", words: null })).change.notMerged).toBeNull();
  });
});

test("a rejected local change that is revised does not go back to the offer that was closed", async () => {
  const pulls = [];
  const s = await shipped({
    publish: ({ pull }) => pulls.push(pull) && PUBLISHED,
    "close-pull": () => ({ merged: null }),
  });
  await s.send({ type: "reject", words: null });
  await s.send({ ...REVISE, words: await s.blobs.put("Again"), gist: "Again" });
  expect(pulls).toEqual([null, null]);
});

test("held work is given a merge that works, and once accepted asks for no second look", async () => {
  const findings = [{ code: "test_removed", message: "A test is gone.", file: null, line: null }];
  const held = { verdict: "held", ran: ["check"], litter: [], failure: null, findings };
  const s = await shipped({ proof: ({ commit }) => ({ ...held, commit, tree: commit }) });
  expect(await shown(s)).toContain("drover change merge sim --accept");
  await s.send({ type: "accept", commit: (await s.view()).change.commit });
  expect(await shown(s)).not.toMatch(/look at|change accept/);
});

test("a change whose pull request was closed before it had shipped offers the rejection that it names", async () => {
  const s = await shipped({ publish: () => ({ stuck: closedByHand("sim", "url") }) });
  expect((await s.view()).actions).toContain("reject");
});

test("a change that its base already holds is given no merge", async () => {
  const refused = { code: "already_in_base", message: "It is there." };
  const s = await shipped({ "merge-change": () => ({ refused }) });
  await s.send(MERGE);
  expect(await shown(s)).not.toContain("merge it");
});
