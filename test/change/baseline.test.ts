import { expect, test } from "vitest";
import { stage } from "./stage.ts";

const CANNOT_START = {
  command: "check",
  how: "ran out of time",
  couldNotStart: true,
  lastLines: "",
};

const owed = (d, kind) => d.owed.find((it) => it.kind === kind);

/** A change whose baseline has outlasted its head start, and what that baseline will give. */
async function slow(found) {
  const s = stage();
  await s.do({}, (d) => owed(d, "proof"));
  const d = s.driver();
  const [baseline, timer] = d.owed;
  expect([timer.spec.untilMs - d.now, s.calls()]).toEqual([10_000, []]);
  d.finish(timer, null);
  const proof = { ...(await s.effects.proof(baseline.spec)), ...found };
  const writeIntake = () =>
    d.play(
      () => d.state.progress.intake === "ready",
      (ready) => ready[0],
    );
  return { s, d, baseline, writeIntake, endBaseline: () => d.finish(baseline, proof) };
}

test("a change goes no further than its intake until the same baseline has ended", async () => {
  const { s, d, baseline, writeIntake, endBaseline } = await slow({ litter: ["out.log"] });
  s.files["out.log"] = "The intake ran the check.";
  await writeIntake();
  expect(d.owed).toEqual([baseline]);
  endBaseline();
  expect(owed(d, "agent").spec.workspace.snapshot.furniture).toEqual(["out.log"]);
  expect((await d.play()).summary.status).toBe("succeeded");
});

test("a baseline that fails late parks the change after its intake, which is not written again", async () => {
  const { s, d, writeIntake, endBaseline } = await slow({ failure: CANNOT_START });
  endBaseline();
  await writeIntake();
  expect(d.summary.reason).toMatchObject({
    code: "check_cannot_start",
    message: expect.stringContaining("no agent went past the intake"),
  });
  expect([(await s.resume()).status, s.calls("intake").length]).toEqual(["succeeded", 1]);
});

test("a result that was kept is not used for another check", async () => {
  const { d, endBaseline } = await slow({ failure: CANNOT_START });
  endBaseline();
  d.send({ type: "resume", settings: { checks: [{ command: "other", dir: "" }] } });
  expect((await d.play()).summary.status).toBe("succeeded");
});
