import { describe, expect, test } from "vitest";
import { loopMachine as machine } from "../../src/features/loop/machine/machine.ts";
import { deadEndsOf, expectSoundShipping } from "../support/shipping.ts";
import { simulate } from "../support/simulation.ts";
import { stage, worker } from "./stage.ts";

const MERGE = { type: "merge", method: "squash" };

test("a loop that has not finished has nothing to ship", () => {
  expect(stage().send(MERGE).code).toBe("not_shipped");
});

test("a loop that has finished is steered no more", async () => {
  expect((await stage().play()).send({ type: "steer", text: "Go" }).code).toBe("run_ended");
});

test("a held loop is merged only once its findings are accepted", async () => {
  const s = await stage({}, {}, { holds: () => true }).play();
  s.send({ type: "answer", option: "a", text: null });
  await s.play();
  expect(s.send(MERGE).code).toBe("proof_held");
  s.send({ type: "accept", commit: s.summary.loop.commit });
  expect([s.send(MERGE), s.summary.status]).toEqual([null, "running"]);
});

describe("a loop that leaves a secret", () => {
  const stopped = () =>
    stage({ rows: { goal: "has secret" } }, { executor: worker(["secret"]) }).play();

  test("is not published until the owner says that it is none", async () => {
    const s = await stopped();
    expect([s.summary.reason.code, s.published]).toEqual(["secret_added", []]);
    expect(s.summary.reason.message).toContain("secret:1: a key.");
    s.send({ type: "accept", commit: s.summary.loop.commit });
    s.send({ type: "resume" });
    expect((await s.play()).summary.status).toBe("succeeded");
  });

  test("loses its commit once the owner sends it back", async () => {
    const s = await stopped();
    expect(s.send({ type: "revise", words: "w", gist: "Take it out" })).toBeNull();
    expect([s.summary.loop.commit, s.published]).toEqual([null, []]);
  });
});

test("a loop's pull request is watched, revised and merged as a change's is, whatever people and services do", async () => {
  const s = stage({}, {}, { forge: { kind: "github" } });
  await s.play(() => s.state.ship);
  const endings = new Set();
  let polls = 0;
  for (let seed = 0; seed < 60; seed++) {
    const trace = simulate(seed, { hosted: true, after: { machine, run: s.run } });
    endings.add(trace.summary.reason?.code);
    polls += trace.events.filter(({ work }) => work?.do === "poll").length;
    expectSoundShipping(trace, `seed ${seed}`);
    expect(deadEndsOf(machine, trace), `seed ${seed}`).toEqual([]);
  }
  expect([endings.has("merged"), polls > 0]).toEqual([true, true]);
});

test("a finished loop is still held to its goal when the repository's check is replaced", async () => {
  const s = await stage({ rows: { goal: "has goal" } }).play();
  s.send(MERGE);
  s.send({ type: "resume", settings: { checks: [{ command: "other", dir: "" }] } });
  expect(s.state.ship.settings.checks.map(({ command }) => command)).toEqual(["has goal", "other"]);
});
