import { statSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { World } from "../../../adapters/files/world.ts";
import { isShippable, untracked } from "../../../adapters/git/capture.ts";
import { Checkout } from "../../../adapters/workspace/checkout.ts";
import { leftoversAmong } from "../../../adapters/workspace/leftovers.ts";
import { takeSnapshot } from "../../../adapters/workspace/snapshot.ts";
import { unsavedSubmodules } from "../../../adapters/workspace/submodules.ts";
import { openWorktree } from "../../../adapters/workspace/worktree.ts";
import type { HandlerOf } from "../../../kernel/effect.ts";
import type { BlobHash } from "../../../steps/context/prompt.ts";
import { LESSON, saidAfter } from "../../../steps/reply.ts";
import type { Snapshot, Workspace } from "../../../steps/workspace.ts";
import { MAX_LESSON_CHARS } from "../machine/lessons.ts";
import { DOCUMENTS, MEMORY_DIR, PROJECT_DIR, type survey } from "../machine/survey.ts";
import { readBriefing } from "./briefing.ts";
import { type Documents, documentFacts, readDocuments } from "./documents.ts";
import { judge, onlyTicksAcceptance } from "./judge.ts";
import { indexMemory } from "./memory.ts";

/** It reads files and writes refs, so after a crash it is simply done again. */
export function surveyHandler(world: World): HandlerOf<typeof survey> {
  return {
    async perform({ workspace, expect, mayChange, reply, corrected, completed }, context) {
      const worktree = await openWorktree(world, workspace, context);
      const indexed =
        expect.for === "memory" && completed ? await hydrated(worktree, workspace) : {};
      const files = await takeSnapshot(worktree, workspace, context, mayChange);
      if (expect.for === "verdict") await undoReviewersEdits(world, workspace);

      const documents = await readDocuments(workspace.documentsDir);
      const snapshot = { ...files, documents: await store(world, documents) };
      const mayHaveApplied =
        expect.for === "tasks" || (expect.for === "intake" && files.tree !== workspace.base.tree);
      const judged = await judge(world, completed ? expect : { for: "nothing" }, {
        dir: workspace.documentsDir,
        worktree: worktree.path,
        documents,
        tree: snapshot.tree,
        reply,
        corrected,
        submodules: mayHaveApplied ? await unsavedSubmodules(worktree, "HEAD") : [],
        leftovers: await newLeftovers(worktree, workspace, files),
      });
      if (judged.review)
        await new Checkout(world, workspace, context.run, "review").remove(context);

      const { problem = null, note, ...found } = { ...indexed, ...judged };
      if (note) await context.note(note);

      const hasMemory = hasFolder(worktree, MEMORY_DIR);
      const sources = { base: workspace.base.commit, intake: documents.intake };
      const briefing =
        hasMemory || hasFolder(worktree, PROJECT_DIR)
          ? await readBriefing(world, worktree.git, sources)
          : undefined;
      const facts = { ...documentFacts(documents), hasMemory, ...(briefing && { briefing }) };
      const lesson = await lessonIn(world, [...(corrected ?? []), ...(reply ? [reply] : [])]);
      return {
        snapshot,
        problem,
        facts: { review: null, noChange: null, action: null, ...facts, ...found, ...lesson },
      };
    },
  };
}

async function lessonIn(
  { blobs }: World,
  replies: readonly BlobHash[],
): Promise<{ lesson?: string }> {
  const texts = await Promise.all(replies.map((it) => blobs.get(it)));
  const line = texts.map((it) => saidAfter(it, LESSON)?.split("\n")[0]).findLast(Boolean);
  return line && line.length <= MAX_LESSON_CHARS ? { lesson: line } : {};
}

/** The author is asked about each once. One that it then leaves there stays out of the change. */
async function newLeftovers(
  { git }: Checkout,
  workspace: Workspace,
  { leftOut }: Snapshot,
): Promise<string[]> {
  const fresh = leftOut.filter(
    (path) => !workspace.snapshot.leftOut.includes(path) && isShippable(path),
  );
  const suspects = await leftoversAmong(git, fresh, workspace);
  const unignored = suspects.length > 0 ? await untracked(git) : [];
  return suspects.filter((path) => unignored.includes(path));
}

function hasFolder({ path }: Checkout, folder: string): boolean {
  return statSync(join(path, folder), { throwIfNoEntry: false })?.isDirectory() ?? false;
}

async function hydrated(
  { git }: Checkout,
  { base, documentsDir }: Workspace,
): ReturnType<typeof indexMemory> {
  const { intake } = documentFacts(await readDocuments(documentsDir));
  const day = new Date().toISOString().slice(0, 10);
  return indexMemory({ git, base: base.commit, summary: intake?.title ?? "a change", day });
}

async function store(world: World, documents: Documents): Promise<Record<string, BlobHash>> {
  const stored: Record<string, BlobHash> = {};
  for (const kind of ["intake", "plan"] as const) {
    const text = documents[kind];
    if (text !== null) stored[DOCUMENTS[kind]] = await world.blobs.put(text);
  }
  return stored;
}

/** A reviewer may tick acceptance items. It may not move the goalposts. */
async function undoReviewersEdits(world: World, workspace: Workspace): Promise<void> {
  const { documentsDir, snapshot } = workspace;
  const now = await readDocuments(documentsDir);
  for (const kind of ["intake", "plan"] as const) {
    const hash = snapshot.documents[DOCUMENTS[kind]];
    const before = hash && (await world.blobs.get(hash));
    if (!before || before === now[kind]) continue;
    if (kind === "plan" && onlyTicksAcceptance(before, now.plan ?? "")) continue;
    await writeFile(join(documentsDir, DOCUMENTS[kind]), before);
  }
}
