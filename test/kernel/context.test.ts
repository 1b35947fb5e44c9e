import { expect, test } from "vitest";
import { bindSession, digests, EMPTY_MEMORY, remember } from "../../src/steps/context/memory.ts";
import { chooseContextPlan } from "../../src/steps/context/plan.ts";
import { preamble } from "../../src/steps/context/preamble.ts";

const speaker = { provider: "claude", account: "work", model: "large", effort: null };
const session = { ...speaker, id: "s1", carry: {} };
const step = (name, visit = 1) => ({ name, visit, outcome: "succeeded", summary: `did ${name}` });

let memory = remember(EMPTY_MEMORY, step("setup"), null);
memory = remember(bindSession(memory, "main", session), step("write"), "main");
memory = remember(memory, step("lint"), null);

function told(request, who = speaker, from = memory) {
  const recipe = chooseContextPlan(request, who, from);
  const text = JSON.stringify(preamble(recipe, { goal: "the goal", steps: digests(from) }));
  return {
    ...recipe.record,
    session: recipe.session?.id,
    hears: text.match(/the goal|did \w+/g) ?? [],
  };
}

const EVERYTHING = ["the goal", "did setup", "did write", "did lint"];

test("first entry to a thread hears the goal and every step", () => {
  expect(told({ fidelity: "full", thread: "other" })).toMatchObject({
    reused: false,
    reason: "first_entry",
    hears: EVERYTHING,
  });
});

test("a continuation hears nothing, and a return hears only what it missed", () => {
  expect(told({ fidelity: "full", thread: "main" })).toMatchObject({
    reused: true,
    reason: null,
    session: "s1",
    hears: [],
  });
  expect(told({ fidelity: "full:delta", thread: "main" })).toMatchObject({
    reused: true,
    hears: ["did lint"],
  });
});

test("a step with no thread hears only the goal", () => {
  expect(told({ fidelity: "truncate", thread: null })).toMatchObject({
    thread: null,
    reused: false,
    hears: ["the goal"],
  });
});

test.each(["provider", "account", "model", "effort"])(
  "another %s gets a new session, and the reason",
  (field) => {
    expect(
      told({ fidelity: "full", thread: "main" }, { ...speaker, [field]: "other" }),
    ).toMatchObject({
      session: undefined,
      reason: `${field}_changed`,
      hears: EVERYTHING,
    });
  },
);

test("a lost session is named as such", () => {
  const lost = bindSession(memory, "main", null);
  expect(told({ fidelity: "full", thread: "main" }, speaker, lost)).toMatchObject({
    reason: "session_lost",
    hears: EVERYTHING,
  });
});

test("memory does not grow with visits", () => {
  let later = memory;
  for (let visit = 2; visit < 100; visit++) later = remember(later, step("write", visit), "main");
  expect(digests(later).map(({ name, visit }) => `${name} ${visit}`)).toEqual([
    "setup 1",
    "lint 1",
    "write 99",
  ]);
});
