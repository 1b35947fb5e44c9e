import { expect, test } from "vitest";
import {
  ALL_PENDING,
  STAGES,
  STATUS_EVENTS,
  transition,
  transitionInOrder,
} from "../../src/features/change/machine/stages.ts";

const STATES = ["pending", "active", "ready", "done", "failed", "skipped"];

const progress = (...states) => ({
  ...ALL_PENDING,
  ...Object.fromEntries(states.map((it, index) => [STAGES[index], it])),
});

function legalMoves(stage) {
  return STATUS_EVENTS.flatMap((event) =>
    STATES.flatMap((from) => {
      const changes = transition({ ...ALL_PENDING, [stage]: from }, event, stage);
      return changes.refused ? [] : `${event}: ${from} > ${changes[stage]}`;
    }),
  );
}

test("the stages come in their order", () => {
  expect(STAGES).toEqual(["intake", "apply", "review", "hydrate", "ship", "review-pr"]);
});

const ANY = [
  "start: pending > active",
  "finish: active > done",
  "finish: ready > done",
  "reset: done > active",
  "reset: ready > active",
  "reset: skipped > active",
];
const ADVANCE = ["advance: active > ready"];
const SKIP = ["skip: pending > skipped", "skip: active > skipped"];
const REVIEW = ["fail: active > failed", "start: failed > active"];

test.each([
  ["intake", [...ANY, ...ADVANCE]],
  ["apply", [...ANY, ...ADVANCE, ...SKIP]],
  ["review", [...ANY, ...ADVANCE, ...SKIP, ...REVIEW]],
  ["hydrate", [...ANY, ...ADVANCE, ...SKIP]],
  ["ship", [...ANY, ...SKIP]],
  ["review-pr", [...ANY, ...SKIP, ...REVIEW]],
])("%s makes these moves and no others", (stage, moves) => {
  expect(legalMoves(stage).sort()).toEqual(moves.sort());
});

test("finish activates the next stage only if it is pending", () => {
  expect(transition(progress("done", "active"), "finish", "apply")).toEqual({
    apply: "done",
    review: "active",
  });
  expect(transition(progress("done", "active", "skipped"), "finish", "apply")).toEqual({
    apply: "done",
  });
});

test("reset returns every later stage to pending", () => {
  const before = progress("done", "done", "failed", "skipped", "done");
  expect({ ...before, ...transition(before, "reset", "apply") }).toEqual(
    progress("done", "active"),
  );
});

test("skip takes every later pending stage with it", () => {
  const before = progress("done", "active", "pending", "done");
  expect({ ...before, ...transition(before, "skip", "apply") }).toEqual(
    progress("done", "skipped", "skipped", "done", "skipped", "skipped"),
  );
});

test("a stage cannot become active ahead of an unfinished one", () => {
  expect(transitionInOrder(progress("done", "active"), "start", "ship").refused.message).toMatch(
    /apply is active/,
  );
  const skipped = progress("done", "skipped", "skipped", "skipped");
  expect(transitionInOrder(skipped, "reset", "review")).toMatchObject({
    review: "active",
    hydrate: "pending",
  });
});
