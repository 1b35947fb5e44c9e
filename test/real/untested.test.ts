import { expect, test } from "vitest";
import { withQueue } from "../support/queue.ts";
import { scratch, toType } from "../support/scratch.ts";

const files = {
  "fee.js": "exports.fee = (total) => 5;\n",
  "fee.test.js": `require("node:test").test("loads", () => require("./fee.js"));\n`,
};

const apply = (t) => {
  if (t.prompt.includes("<gaps>")) return "It is too plain to test.";
  t.write("fee.js", "exports.fee = (total) => (total >= 50 ? 0 : 5);\n");
  t.tick();
};

test("merge-auto leaves an untested change alone until the config allows it", async () => {
  const config = { check: "node --test", proof: { strength_budget: "2m" } };
  const s = withQueue(scratch({ files, config, agent: { apply } }));
  const { id } = await s.add("a");
  const halted = await s.queue("start", "--yes", "--mode", "merge-auto");
  const { reason, grade } = s.entry(halted, "a");
  expect([halted.code, reason.code, grade]).toEqual([3, "proof_untested", "untested"]);
  const { stdout } = await s.text("report");
  for (const words of ["Untested:", "fee.js:1: ", "It is too plain to test.", `change merge ${id}`])
    expect(stdout).toContain(words);

  await s.text(...toType(reason).at(-1).split(" ").slice(1));
  expect(s.states(await s.queue("resume"))).toEqual({ a: "merged" });
});
