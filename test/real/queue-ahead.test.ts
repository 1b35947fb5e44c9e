import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { processesWith } from "../support/invariants.ts";
import { LITERAL_AGENT, withQueue } from "../support/queue.ts";
import { lines, scratch, write } from "../support/scratch.ts";

/** It logs each tree that passes, hangs when it is told to, and fails where b and c are together. */
const CHECK = `case $PWD in *-ahead-*) when=ahead ;; *) when=in-turn ;; esac
if [ -e "$SCRATCH/hang" ]; then touch "$SCRATCH/hanging"; sleep 600; fi
if [ -e b.txt ] && [ -e c.txt ]; then echo "failed $when" >> "$SCRATCH/failures"; exit 1; fi
echo "$(git write-tree) $when" >> "$SCRATCH/trees"
`;

test("merges are proved ahead, past a kill and a change that fails on its new base, and all that lands was checked", async () => {
  const s = withQueue(scratch({ agent: LITERAL_AGENT, files: { "check.sh": CHECK } }), {
    quick: true,
  });
  await s.addAll("a", "b", "c", "d", "e");
  await s.queue("start", "--yes", "--parallel", "3");
  const start = s.commit({ "moved.md": "" });
  const traces = () => [s.checkouts(), s.git("for-each-ref"), processesWith(`SCRATCH=${s.dir}`)];
  const before = traces();

  write(join(s.dir, "hang"), "");
  const { child, done } = s.start(["queue", "merge", "--yes"]);
  await s.hanging();
  child.kill("SIGKILL");
  await done;
  rmSync(join(s.dir, "hang"));
  expect(s.checkouts()).not.toEqual(before[0]);
  await s.queue("stop");
  expect(traces()).toEqual(before);

  s.script({ ...LITERAL_AGENT, apply: () => process.exit(1) });
  const ended = await s.queue("merge", "--yes");
  expect(s.states(ended)).toEqual({
    a: "merged",
    b: "merged",
    c: "failed",
    d: "merged",
    e: "merged",
  });
  const landed = s.git("log", "--format=%T ahead", `${start}..main`).split("\n");
  expect([landed.length, lines(join(s.dir, "trees"))]).toEqual([4, expect.arrayContaining(landed)]);
  // Only the change that fails by itself goes back to its author, though the guesses behind it failed too.
  const repaired = s.calls("apply").filter(({ prompt }) => prompt.includes("repairing"));
  expect(new Set(repaired.map(({ env }) => env.DROVER_RUN))).toEqual(new Set([s.ids.c]));
  expect(lines(join(s.dir, "failures")).filter((it) => it.endsWith("in-turn"))).toHaveLength(1);

  const { steps, change } = await s.run("show", s.ids.e);
  expect([steps.findLast(({ name }) => name === "proof").summary, change.proof.commit]).toEqual([
    expect.stringMatching(/passed.*proved ahead/),
    s.git("rev-parse", "main"),
  ]);
  expect(s.checkouts().filter((it) => it.includes("proof"))).toEqual([]);
});
