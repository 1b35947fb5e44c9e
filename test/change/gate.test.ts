import { expect, test } from "vitest";
import { scratch } from "../support/scratch.ts";
import { unsure } from "./scripts.ts";

test("an unsure intake waits with its questions, and an answer is worked into the same conversation", async () => {
  const s = scratch({ agent: unsure });
  const run = await s.do();
  expect(run).toMatchObject({
    code: 3,
    reason: { code: "low_confidence" },
    change: { confidence: 2.5, progress: { intake: "ready" } },
  });
  expect(run.question.details).toEqual(["Which language?", "Is this right? Use English"]);
  expect(await s.run("resume", run.id)).toMatchObject({
    code: 3,
    reason: { code: "low_confidence" },
  });

  expect(await s.run("answer", run.id, "Whatever you like")).toMatchObject({ code: 3 });
  expect(await s.run("answer", run.id, "In", "French")).toMatchObject({
    code: 0,
    change: { confidence: 5 },
  });
  expect(s.calls("intake").map(({ session }) => session)).toEqual(
    Array(3).fill(s.calls("plan")[0].session),
  );
  expect(s.calls("intake")[2].prompt).toMatch(/Which language\?.*In French/s);
  const scores = (await s.history(run.id)).filter(({ event }) => event === "confidence");
  expect(scores.map(({ delta }) => delta)).toEqual(["+2.5", "+0.0", "+2.5"]);
  expect((await s.drover("answer", run.id, "More")).json.error.code).toBe("no_question");
});

test("--force never stops at the gate", async () => {
  const s = scratch({ agent: unsure });
  expect((await s.do("--force", "--until", "intake")).reason.code).toBe("stopped_at_stage");
});

test("--review-intake stops even a confident intake, and --no-resume only records the answer", async () => {
  const s = scratch();
  const run = await s.do("--review-intake");
  expect(run).toMatchObject({ code: 3, reason: { code: "intake_review" } });
  expect((await s.run("answer", run.id, "proceed", "--no-resume")).code).toBe(0);
  expect(s.calls()).toHaveLength(1);
  expect((await s.run("resume", run.id)).status).toBe("succeeded");
});
