import { describe, expect, test } from "vitest";
import { noteCodes, stepNames } from "../support/scratch.ts";
import { conversations, failsOnce, roles, unsure } from "./scripts.ts";
import { stage } from "./stage.ts";

describe("an unsure intake", () => {
  test.for([
    ["the answer proceed", (s) => s.answer("proceed")],
    ["a forced resume", (s) => s.resume({ force: true })],
  ])("goes ahead on its assumptions after %s", async ([, insist]) => {
    const s = stage({ agent: unsure });
    expect((await s.do()).reason.code).toBe("low_confidence");
    expect(await insist(s)).toMatchObject({ code: 0, change: { confidence: 2.5 } });
  });

  test("is scored again once it is edited by hand", async () => {
    const s = stage({ agent: unsure });
    await s.do();
    s.documents["intake.md"] = s.documents["intake.md"].replaceAll(":10", ":95");
    expect((await s.resume()).status).toBe("succeeded");
  });

  test("needs no force at a score of exactly 3.0", async () => {
    const s = stage({ agent: { intake: (t) => t.intake({ scores: "S:20 R:20 A:20 D:20" }) } });
    expect((await s.do({ until: "intake" })).reason.code).toBe("stopped_at_stage");
  });
});

describe("the fork", () => {
  test.each([
    [5, {}, {}, "light"],
    [6, {}, {}, "full"],
    [6, { pipeline: { light_max_tasks: 6 } }, {}, "light"],
    [9, {}, { lane: "light" }, "light"],
  ])("%i tasks with %j and %j run %s", async (tasks, config, flags, lane) => {
    const s = stage({ config, agent: { plan: (t) => t.plan(tasks) } });
    expect((await s.do({ ...flags, until: "apply" })).change.lane).toBe(lane);
  });

  test("it is not made again when rework adds tasks", async () => {
    const apply = (t) => {
      if (t.n === 2) t.plan(9);
      return t.apply();
    };
    const s = stage({ agent: { ...failsOnce, apply } });
    expect((await s.do()).change).toMatchObject({ lane: "light", tasks: { total: 9 } });
    expect(new Set(s.calls("apply").map(({ session }) => session)).size).toBe(1);
  });

  test("a plainly large intake is planned by the worker that applies it", async () => {
    const intake = (t) => t.intake({ head: "**Scope**: large" });
    const s = stage({ config: roles, agent: { intake } });
    await s.do();
    expect(conversations(s).slice(0, 3)).toEqual([
      "intake mine - #1",
      "plan worker strong #2",
      "apply worker strong #2",
    ]);
    expect(s.history()).toContainEqual(
      expect.objectContaining({ lane: "full", by: "large_intake" }),
    );
  });
});

test("--agent takes every role, whatever the profiles say", async () => {
  const s = stage({ config: roles });
  await s.do({ lane: "full", agent: "critic" });
  expect(new Set(s.calls().map(({ provider }) => provider))).toEqual(new Set(["critic"]));
});

describe("when each review finds something new", () => {
  const failing = (reviews) => ({
    apply: (t) => t.apply(`version ${t.n}\n`) && `Reply ${t.n}`,
    review: (t) => (t.n <= reviews ? t.review(`Finding ${t.n}`) : t.review()),
  });
  const config = { pipeline: { max_cycles: 0 } };

  test.each(["light", "full"])(
    "the %s lane parks after three cycles, and resuming buys none",
    async (lane) => {
      const s = stage({ agent: failing(99) });
      const run = await s.do({ lane });
      expect(run).toMatchObject({
        code: 3,
        status: "waiting",
        reason: { code: "rework_exhausted" },
      });
      expect(run.change).toMatchObject({
        reviewIterations: 4,
        progress: { apply: "done", review: "failed", ship: "pending" },
      });
      expect(run.question.options.map(({ id }) => id)).toEqual([
        "fix-code",
        "revise-plan",
        "revise-requirements",
      ]);
      expect(run.question.details).toEqual(["Finding 4"]);
      expect(s.calls("review")[3].prompt).toMatch(
        /Finding 1.*Reply 2.*Finding 2.*Reply 3.*Finding 3.*Reply 4/s,
      );
      const mustRevise = s
        .calls("apply")
        .map(({ prompt }) => prompt.includes("choose one of the other two"));
      expect(mustRevise).toEqual([false, false, false, true]);
      expect(noteCodes(run)).toEqual(["plan_not_revised"]);

      expect(await s.resume()).toMatchObject({ code: 3, change: { reviewIterations: 4 } });
      expect(s.calls("review")).toHaveLength(4);
    },
  );

  test("each choice from the menu buys one cycle", async () => {
    const s = stage({ agent: failing(2), config });
    await s.do();
    expect(await s.answer("revise-plan", "Split the file")).toMatchObject({ code: 3 });
    expect(s.calls("apply")[1].prompt).toMatch(
      /Finding 1.*\*\*revise-plan\*\*\.\n\nThey add: Split the file/s,
    );
    expect(await s.answer("fix-code")).toMatchObject({ code: 0, change: { reviewIterations: 3 } });
  });

  test("a parked light change can be re-entered in the full lane", async () => {
    const s = stage({ agent: failing(1), config });
    await s.do();
    expect(await s.resume({ lane: "full" })).toMatchObject({ code: 0, change: { lane: "full" } });
    const [first, second] = s.calls("apply");
    expect(second.session).not.toBe(first.session);
    expect(second.prompt).toMatch(/<request>.*Finding 1/s);
  });
});

test("a failing check ends the change when its repairs are spent, and only --retry spends more", async () => {
  const apply = (t) => t.write("broken", t.n < 4 ? "nope" : undefined) ?? t.apply();
  const s = stage({ agent: { apply }, config: { pipeline: { max_repairs: 2 } } });
  expect(await s.do()).toMatchObject({
    code: 1,
    reason: { code: "check_failed" },
    change: { proof: { verdict: "failed" } },
  });
  expect((await s.resume()).code).toBe(1);
  expect([s.calls("apply").length, s.calls("review").length, s.commits]).toEqual([3, 0, []]);
  expect((await s.resume({ retry: true })).status).toBe("succeeded");
});

test("the reviewer looks again at code that was edited after it passed", async () => {
  const s = stage();
  await s.do({ until: "review" });
  s.files["greeting.txt"] = "edited by hand\n";
  const run = await s.resume();
  expect(s.calls("review").at(-1).prompt).toContain("+edited by hand");
  expect(stepNames(run).slice(-4)).toEqual(["review", "proof", "review", "ship"]);
  expect(s.commits).toEqual([{ "greeting.txt": "edited by hand\n" }]);
});

test("a correction that works lets the change go on", async () => {
  const apply = (t) => (t.n === 1 ? t.write("greeting.txt", "hi") : t.tick());
  const s = stage({ agent: { apply } });
  expect((await s.do()).status).toBe("succeeded");
  expect(s.calls("apply")[1].prompt).toContain("2 unticked tasks");
});
