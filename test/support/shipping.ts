import { expect } from "vitest";
import { changeOffers } from "../../src/features/change/machine/actions.ts";
import { deadEnd } from "./dead-ends.ts";

// What must hold of the ship step in a simulation, whichever kind of run has it.

/** Only proved code is pushed, and only what was approved is merged, once. */
export function expectSoundShipping({ summary, world, events }, label) {
  expect(["merged", "rejected", "not_shipped", "no_change_needed"], label).toContain(
    summary.reason?.code,
  );
  expect(
    world.pushes.filter((tree) => !world.passed.has(tree)),
    label,
  ).toEqual([]);
  expect(world.merges.length, label).toBeLessThanOrEqual(1);
  const accepted = events.filter(({ type }) => type === "proof.accepted").map(({ tree }) => tree);
  for (const tree of world.merges) expect([...world.clean, ...accepted], label).toContain(tree);
  const { seen, refusesUntested } =
    events.findLast(({ type }) => type === "merge.ordered")?.order ?? {};
  if (refusesUntested)
    for (const tree of world.merges) expect(world.untested, label).not.toContain(tree);
  const origins = (commit) => (commit ? [commit, ...origins(world.rebasedFrom[commit])] : []);
  if (seen) for (const tree of world.merges) expect(origins(tree), label).toContain(seen);
  for (const tree of world.replies) expect(world.pushes, label).toContain(tree);
}

export function deadEndsOf(machine, { states }) {
  const offers = (state, situation) =>
    changeOffers(state.ship ?? state, situation, { ancestorsLanded: true, byHand: null });
  return states.flatMap(({ run }) => deadEnd(machine, run, offers) ?? []);
}
