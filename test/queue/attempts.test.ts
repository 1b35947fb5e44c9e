import { expect, test } from "vitest";
import { changeMachine } from "../../src/features/change/machine/machine.ts";
import { queueMachine } from "../../src/features/queue/machine/machine.ts";
import { MODES } from "../../src/features/queue/machine/state.ts";
import { standingOf } from "../../src/features/queue/standing.ts";
import { drive } from "../support/driver.ts";
import { recordOf } from "../support/in-memory.ts";
import { makeWorld, paramsFor, seeded } from "../support/simulation.ts";

// The queue's simulation over whole changes, each with attempts that fail, ask and crash at random.

function entry(random, id, onRelease) {
  const world = makeWorld(random, { talkative: true });
  const usual = paramsFor(random, false);
  const params = {
    ...{ ...usual, hooks: {}, attempts: { count: 3, agents: [] } },
    settings: { ...usual.settings, until: null, queued: true },
  };
  const d = drive(changeMachine, params, {}, { id });
  const isWork = ({ kind }) => kind !== "question" && kind !== "hold";
  function tend(task) {
    if (task.do === "release") onRelease(task.footing);
    const command = task.do === "release" ? { type: "release", footing: task.footing } : null;
    const refused = command ? d.send(command) : task.resume && d.send({ type: "resume" });
    for (; d.owed.some(isWork); d.now++) {
      const effect = random.pick(d.owed.filter(isWork));
      if (world.troubled && random.chance(0.03)) d.feed({ type: "crashed" });
      else if (effect.kind === "refoot") d.finish(effect, { base: effect.spec.workspace.base });
      else d.finish(effect, world.answer(effect));
    }
    return { standing: standingOf(recordOf("change", d)), refused: refused || null, workedMs: 0 };
  }
  /** What the person does in the morning. */
  function help() {
    world.troubled = false;
    const [asked] = d.questions;
    if (d.summary.status === "failed") d.send({ type: "resume", retry: true });
    else if (asked) d.answer(asked.options[0]?.id ?? null, asked.options[0] ? null : "So.");
  }
  return { d, world, tend, help };
}

test("a queue builds only on a winner that has been proved and reviewed, whatever its attempts did", () => {
  const ways = new Set();
  for (let seed = 0; seed < 5; seed++) {
    const random = seeded(seed);
    const label = `seed ${seed}`;
    const built = [];
    const changes = Object.fromEntries(
      ["a", "b"].map((id) => [id, entry(random, id, ({ ancestors }) => built.push(...ancestors))]),
    );
    const q = drive(queueMachine, null, {}, { id: "q" });
    const listed = (id, after) => ({ id, title: id, repo: "r", after });
    q.send({ type: "add", entries: [listed("a", []), listed("b", ["a"])] });
    const merge = { method: null, allowUnchecked: false };
    const plan = { mode: MODES[0], order: "given", parallel: null, deadlineMs: null, merge };
    q.send({ type: "start", confirmed: true, plan });

    for (let turns = 0; turns < 200 && q.summary.status !== "succeeded"; turns++) {
      const effect = q.owed.find(({ spec }) => spec.change);
      if (effect) q.finish(effect, changes[effect.spec.change].tend(effect.spec.task));
      else {
        for (const { help } of Object.values(changes)) help();
        q.send({ type: "resume" });
      }
    }
    expect(q.summary.status, label).toBe("succeeded");
    for (const { d, world } of Object.values(changes)) {
      const { commit, attempts } = d.summary.change;
      expect([world.passed.has(commit), world.reviewed.has(commit)], label).toEqual([true, true]);
      const types = d.events.map(({ type, work }) => work?.do ?? type);
      expect(types.indexOf("attempts.began"), label).toBeGreaterThan(types.indexOf("refoot"));
      ways.add(attempts.choice.by);
    }
    expect(built, label).toMatchObject([{ run: "a", commit: changes.a.d.summary.change.commit }]);
  }
  expect([...ways]).toEqual(expect.arrayContaining(["measurement", "reviewer"]));
});
