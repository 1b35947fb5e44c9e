import { expect, test } from "vitest";
import { goalMachine } from "../../src/features/goal/machine/machine.ts";
import { drive } from "../support/driver.ts";
import { agentInMemory, snapshotOf, worldInMemory } from "../support/in-memory.ts";

const repo = (name) => ({ root: `/code/${name}`, gitDir: `/code/${name}/.git` });
const site = {
  repo: repo("shop"),
  worktree: "/w",
  documentsDir: "/docs",
  furnishing: { setup: [], copy: [] },
};
const agent = {
  provider: "mine",
  account: "mine",
  driver: "command",
  model: null,
  effort: null,
  allow: [],
};

/** A goal of two changes, a in the shop and b in `where`. */
async function goal({ accepts = null, where = "shop", missing = [], fails = false } = {}) {
  const world = worldInMemory();
  const { calls, takeTurn } = agentInMemory(world, () => "Done.");
  const request = await world.blobs.put("Charge tax");
  const planned = (key, name, after) => ({
    key,
    title: `Add ${key}`,
    request,
    after,
    repo: repo(name).root,
  });
  const plan = {
    changes: [planned("a", "shop", []), planned("b", where, ["a"])],
    document: await world.blobs.put("the plan"),
  };
  const base = { commit: "c", tree: "t" };
  const together = {
    repos: [
      { name: "shop", site, checks: [], base, since: "s", diff: await world.blobs.put("+tax") },
    ],
    commits: { A: "1" },
  };
  const outside = { combined: together, missing, enqueued: 0 };
  const params = {
    ...{ title: "Charge tax", request, site, terms: {}, accepts, templates: {} },
    repos: [{ name: "shop", repo: repo("shop"), ref: null }],
    ...{ agents: { default: agent, review: agent }, sandboxGaps: {}, sandboxFallback: null },
    limits: { maxAttempts: 1, maxAgents: 1, retryDelayMs: 0, turnTimeoutMs: 1 },
  };
  const failure = fails ? { command: "check", how: "exited 1", lastLines: "tax is twice" } : null;
  const d = drive(goalMachine, params, {
    "goal.checkout": () => ({ ...site, base, snapshot: snapshotOf({}) }),
    agent: takeTurn,
    "goal.read": ({ step }) => ({
      ...{ snapshot: snapshotOf({}), problem: null },
      facts: step === "review" ? { review: { missing: outside.missing, remarks: [] } } : { plan },
    }),
    "goal.enqueue": () => ++outside.enqueued && { queue: "q", ids: { a: "A", b: "B" } },
    "goal.combine": () => outside.combined,
    proof: () => ({ ...base, verdict: fails ? "failed" : "proven", ran: ["check"], failure }),
  });
  const after = async (command) => d.send(command) ?? (await d.play()).summary;
  return Object.assign(await d.play(), { calls, outside, plan, after });
}

test("nothing is queued until the plan that is on offer is accepted", async () => {
  const d = await goal();
  const [{ key }] = d.owed;
  expect(d.questions[0].details).toEqual(["a: Add a (shop)", "b: Add b (shop, after a)"]);
  d.send({ type: "edit", key, plan: { ...d.plan, changes: d.plan.changes.slice(0, 1) } });
  expect([
    d.send({ type: "answer", key, option: "accept", text: null }).code,
    d.send({ type: "edit", key, plan: d.plan }).code,
    d.questions[0].details,
    d.outside.enqueued,
  ]).toEqual(["no_question", "plan_not_open", ["a: Add a (shop)"], 0]);
  const { reason, goal: facts } = await d.after({ type: "answer", option: "accept", text: null });
  expect([reason.code, facts.stage, facts.changes[0].id]).toEqual(["queued", "queued", "A"]);
});

test("words send the plan back with all that was said, even beside an option", async () => {
  const d = await goal();
  await d.after({ type: "answer", option: null, text: "Split a" });
  await d.after({ type: "answer", option: "drop", text: "the footer" });
  expect(d.calls("breakdown")[2].prompt).toMatch(
    /<goal>\nCharge tax.*the plan.*- Split a\n- drop the footer/s,
  );
  const { status } = await d.after({ type: "answer", option: "drop", text: null });
  expect([status, d.outside.enqueued]).toEqual(["cancelled", 0]);
});

test.for([
  ["any", "shop", "queued"],
  ["any", "other", "queued"],
  ["named", "shop", "queued"],
  ["named", "other", "confirm_plan"],
])(
  "where %s plan is accepted unasked, one that changes %s is %s",
  async ([accepts, where, code]) => {
    const d = await goal({ accepts, where });
    expect(d.summary.reason.code).toBe(code);
    expect(JSON.stringify([d.summary.reason, d.events]).includes("you did not name")).toBe(
      where === "other",
    );
  },
);

test("it waits for what has not shipped and for a conflict, and is met only after its proof and its review", async () => {
  const d = await goal({ accepts: "any" });
  const { combined } = d.outside;
  d.outside.combined = { waits: { code: "queued", message: "B has not shipped." } };
  expect((await d.after({ type: "resume" })).reason.message).toBe("B has not shipped.");
  d.outside.combined = {
    conflict: { code: "pick_conflict", message: "No.", run: "B", beside: [] },
  };
  expect([
    (await d.after({ type: "resume" })).status,
    d.state.conflict.run,
    d.calls("review"),
  ]).toEqual(["waiting", "B", []]);
  d.outside.combined = combined;
  expect([(await d.after({ type: "resume" })).status, d.state.conflict]).toEqual([
    "succeeded",
    null,
  ]);
  expect(d.calls("review")[0].prompt).toMatch(
    /- Add a\n- Add b \(the person left this one out\).*`check` passed.*\+tax/s,
  );
  expect(d.replayed()).toEqual(d.run);
});

test("a part that is missing, or a check that fails on the whole, is no success", async () => {
  const red = await goal({ accepts: "any", fails: true });
  expect(await red.after({ type: "resume" })).toMatchObject({
    status: "failed",
    reason: { code: "check_failed" },
  });
  const d = await goal({ accepts: "any", missing: ["Refunds ignore tax"] });
  expect(await d.after({ type: "resume" })).toMatchObject({
    ...{ status: "failed", reason: { code: "goal_unmet" } },
    goal: { missing: ["Refunds ignore tax"] },
  });
  d.outside.missing = [];
  expect([(await d.after({ type: "resume", retry: true })).status, d.outside.enqueued]).toEqual([
    "succeeded",
    1,
  ]);
});
