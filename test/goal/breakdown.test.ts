import { expect, test } from "vitest";
import { changesIn } from "../../src/features/goal/cli/editor.ts";
import { readBreakdown } from "../../src/features/goal/machine/breakdown.ts";

const change = (key, more) => ({ key, request: `Add ${key}`, ...more });

test("each change comes after those that it follows, and otherwise keeps its place", () => {
  const changes = [
    change("c", { after: ["a", "a"] }),
    change("b"),
    change("a", { repo: " site " }),
  ];
  expect(readBreakdown({ changes })).toEqual([
    { key: "a", request: "Add a", after: [], repo: "site" },
    { key: "c", request: "Add c", after: ["a"] },
    { key: "b", request: "Add b", after: [] },
  ]);
});

test.for([
  [[change("a", { after: ["b"] }), change("b", { after: ["a"] })], /each other: a after b after a/],
  [[change("a", { after: ["a"] })], /each other: a after a/],
  [[change("a", { after: ["z"] })], /"a" is after "z", which is no change's key/],
  [[change("a"), change("a")], /Two changes have the key "a"/],
  [[change("a", { depends_on: ["b"] })], /number 1 has "depends_on"/],
  [[change("a b")], /needs a "key"/],
  [[{ key: "a", request: " " }], /needs a "request"/],
  [[change("a", { after: [{}] })], /no list of keys/],
  [["a"], /is not an object/],
  [[], /lists no change/],
  [undefined, /a list "changes"/],
  [Array.from({ length: 201 }, (_, index) => change(`c${index}`)), /can have 200/],
])("a breakdown that cannot be run says why (%#)", ([changes, why]) => {
  expect(readBreakdown({ changes })).toMatch(why);
});

test("a plan as a person types it in YAML is the same as its JSON", () => {
  const typed =
    "changes:\r\n- key: 1\r\n  request: |\r\n    Add tax\r\n\r\n    At 20%.\r- {key: two, request: More, after: 1}\r\n";
  expect(readBreakdown({ changes: changesIn(typed, "plan.yaml") })).toEqual([
    { key: "1", request: "Add tax\n\nAt 20%.", after: [] },
    { key: "two", request: "More", after: ["1"] },
  ]);
  expect(() => changesIn("changes: [", "plan.yaml")).toThrow(/plan\.yaml is not YAML.*line 1/s);
});
