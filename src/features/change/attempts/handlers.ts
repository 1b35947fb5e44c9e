import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { readText } from "../../../adapters/files/durable.ts";
import type { World } from "../../../adapters/files/world.ts";
import { runRef } from "../../../adapters/git/git.ts";
import { Checkout } from "../../../adapters/workspace/checkout.ts";
import { setUp } from "../../../adapters/workspace/setup.ts";
import { SNAPSHOT_INDEX, snapshotRef, takeSnapshot } from "../../../adapters/workspace/snapshot.ts";
import { buildWorktree, openWorktree } from "../../../adapters/workspace/worktree.ts";
import type { EffectContext, Handler, HandlerOf } from "../../../kernel/effect.ts";
import { jsonObject } from "../../../kernel/markdown.ts";
import { clipWords } from "../../../kernel/text.ts";
import type { Snapshot, Workspace } from "../../../steps/workspace.ts";
import {
  CHOICE_FILE,
  crossTest,
  openAttempt,
  readChoice,
  takeAttempt,
} from "../machine/attempts/contracts.ts";
import type { Preference } from "../machine/attempts/state.ts";
import { crossTestHandler } from "./cross-test.ts";

const MAX_REASON_CHARS = 600;

/** Each is safe to do again after a crash. */
export function attemptHandlers(world: World): Record<string, Handler> {
  return {
    [openAttempt.kind]: openHandler(world),
    [crossTest.kind]: crossTestHandler(world),
    [readChoice.kind]: choiceHandler(world),
    [takeAttempt.kind]: takeHandler(world),
  };
}

function openHandler(world: World): HandlerOf<typeof openAttempt> {
  return {
    async perform({ workspace }, context) {
      const { git } = await buildWorktree(world, workspace, context);
      const ref = snapshotRef(context.run, workspace.offshoot);
      await git.run(["update-ref", ref, workspace.snapshot.commit]);
      return ref;
    },
  };
}

function choiceHandler(world: World): HandlerOf<typeof readChoice> {
  return {
    async perform({ workspace: { documentsDir, snapshot }, among }) {
      const path = join(documentsDir, CHOICE_FILE);
      const text = await readText(path);
      const read = text === null ? "it was not written" : preferenceIn(world.redact(text), among);
      if (typeof read !== "string") return { snapshot, problem: null, facts: read };
      const message = `${path} cannot be used: ${read}.`;
      return { snapshot, problem: { code: "malformed_choice", message }, facts: null };
    },
  };
}

/** Returns what is wrong, if the text is no choice among those attempts. */
export function preferenceIn(text: string, among: readonly number[]): Preference | string {
  const json = jsonObject(text);
  if (typeof json === "string") return json;
  const winner = among.find((it) => it === json.winner || String(it) === json.winner);
  if (winner === undefined) return `its "winner" is not one of ${among.join(", ")}`;
  if (typeof json.reason !== "string" || json.reason.trim() === "") return 'it gives no "reason"';
  return { winner, reason: clipWords(json.reason, MAX_REASON_CHARS) };
}

function takeHandler(world: World): HandlerOf<typeof takeAttempt> {
  return {
    async perform({ workspace, winner, attempts }, context) {
      const worktree = await openWorktree(world, workspace, context);
      const { leftOut } = await setEditsAside(worktree, workspace, winner, context);
      // This index has every file of the last snapshot, so those that the winner lacks are removed.
      const git = worktree.git.with({ GIT_INDEX_FILE: worktree.adminFile(SNAPSHOT_INDEX) });
      await git.run(["read-tree", "--reset", "-u", winner.commit]);
      await git.run(["update-ref", snapshotRef(context.run, undefined), winner.commit]);
      for (const [name, hash] of Object.entries(winner.documents))
        await writeFile(join(workspace.documentsDir, name), await world.blobs.get(hash));
      // The winner may have added a dependency. If it has broken set-up, the proof says so.
      if (workspace.furnishing.setup.length > 0) await setUp(world, worktree, context);

      for (const attempt of attempts) {
        const checkout = new Checkout(world, attempt, context.run, "worktree");
        // A person may have edited it since its last turn.
        if (await checkout.readyFor()) await takeSnapshot(checkout, attempt, context);
        await checkout.remove(context);
      }
      await new Checkout(world, workspace, context.run, "review").remove(context);
      return { ...winner, leftOut };
    },
  };
}

/** No attempt has seen what a person did meanwhile in the change's own worktree. */
async function setEditsAside(
  worktree: Checkout,
  workspace: Workspace,
  winner: Snapshot,
  context: EffectContext,
): Promise<Snapshot> {
  const now = await takeSnapshot(worktree, workspace, context);
  if (now.tree === workspace.snapshot.tree || now.tree === winner.tree) return now;
  const ref = runRef(context.run, `set-aside-${now.tree.slice(0, 8)}`);
  await worktree.git.run(["update-ref", ref, now.commit]);
  const message = `The change's worktree was edited while its attempts worked elsewhere. The winner's files have replaced those edits, which are saved as ${ref}.`;
  await context.note({ code: "edits_set_aside", message });
  return now;
}
