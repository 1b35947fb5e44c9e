import { expect, test } from "vitest";
import { stage } from "./stage.ts";

const MERGE = { type: "merge", method: "squash" };

test("a rebase that a dropped merge cut short is done again, and is not taken for an edit", async () => {
  const s = stage();
  await s.do();
  const move = () => JSON.stringify(Object.assign(s.files, { newer: "base" }));
  let isMoved = false;
  s.effects["merge-change"] = ({ commit }) => (isMoved ? { merged: commit } : { behind: "main" });
  s.effects.restack = ({ workspace: { base, snapshot } }) => {
    const head = { commit: move(), tree: move() };
    isMoved = true;
    return { base, snapshot: { ...snapshot, ...head }, head, conflicts: [] };
  };
  const d = s.driver();
  d.send(MERGE);
  await d.play(() => d.owed.some(({ kind }) => kind === "restack"));
  // The worktree has the new base's files when the disk fills, and the queue halts.
  move();
  await s.send({ type: "unmerge", merged: null });

  const { change } = await s.send(MERGE);
  expect([change.notMerged?.code, change.merged]).toEqual([undefined, move()]);
});
