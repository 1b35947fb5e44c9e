import { Git } from "../../../adapters/git/git.ts";
import type { App } from "../../../app/app.ts";
import { fieldAt } from "../../../app/config/fab-yaml.ts";
import { InputError } from "../../../kernel/errors.ts";
import { section } from "../../../kernel/markdown.ts";
import { remedy } from "../../../kernel/remedy.ts";
import { shellWord } from "../../../kernel/text.ts";
import { gatherWork } from "../adopt.ts";
import { readPlan } from "../machine/documents/plan.ts";
import { currentStage, type Progress, STAGES, type Stage } from "../machine/stages.ts";
import { HISTORY_FILE, STATUS_FILE } from "../machine/status.ts";
import { DOCUMENTS } from "../machine/survey.ts";
import { type ChangeFlags, prepareStart, type Started, storeChange } from "../start.ts";
import { exactly, type FabFolder, intakeOf } from "./folders.ts";

/** Starts a run that carries one of fab-kit's changes on from its stage. The checkout is only read. */
export async function takeOverFolder(
  app: App,
  folder: FabFolder,
  flags: ChangeFlags,
): Promise<Started> {
  const { name, status, title } = folder;
  if (!folder.progress) {
    const message = `${folder.problem}. Nothing was changed. Fix it, or bring it back with \`git restore\`, and try again.`;
    throw new InputError("status_unreadable", message);
  }
  const stage = currentStage(folder.progress);
  const archive = remedy("Put it away", "archive_change", { id: name });
  if (stage === null)
    throw new InputError("change_finished", `${name} is finished.`, { remedies: [archive] });
  const start = await prepareStart(app, flags);
  const git = Git.at(start.location.root, app.env);
  const branch = await ownBranch(git, folder);
  const exact = exactly(folder);
  const [intake, plan] = [await intakeOf(exact), await planOf(exact)];
  const read = readPlan(plan ?? "");
  const hasCode =
    STAGES.indexOf(stage) > 1 || (typeof read !== "string" && read.facts.tasksDone > 0);
  const includeDirty = branch !== null || (flags.includeDirty ?? false);
  const work = await gatherWork(app, start, {
    branch: branch ?? name,
    revision: includeDirty ? "HEAD" : null,
    includeDirty,
    base: flags.base,
    ifEmpty: hasCode
      ? {
          message: `${name} is at ${stage}, and none of its work differs from the base. If it is merged, archive it. If its work is in this checkout, bring that in.`,
          remedies: [
            archive,
            remedy("Bring in your uncommitted edits", "repeat_with", { includeDirty: true }),
          ],
        }
      : null,
  });

  const stored = async (file: string): Promise<string | null> => {
    const text = await exact.read(file);
    return text === null ? null : app.world.blobs.put(text);
  };
  const iterations = STAGES.map((it) => [
    it,
    Number(fieldAt(status, "stage_metrics", it, "iterations")) || 0,
  ]);
  return storeChange(app, start, {
    text:
      section(intake ?? "", "Origin")
        ?.join("\n")
        .trim() ||
      intake?.trim() ||
      title,
    title,
    documents: { [DOCUMENTS.intake]: intake, [DOCUMENTS.plan]: plan },
    adoption: {
      ...work,
      progress: resumed(folder.progress, stage),
      iterations: Object.fromEntries(iterations),
      handsBack: false,
    },
    folder: { name, status: await stored(STATUS_FILE), history: await stored(HISTORY_FILE) },
  });
}

/** fab-kit commits nothing before ship, so the work can be read only where its branch is checked out. */
async function ownBranch(git: Git, { name, status }: FabFolder): Promise<string | null> {
  const isOwn = (branch: string): boolean => branch.includes(name) || branch === status.branch;
  const current = await git.ask(["symbolic-ref", "--quiet", "--short", "HEAD"]);
  if (current && isOwn(current)) return current;
  const listed = await git.run([
    "for-each-ref",
    "--format=%(refname:lstrip=2) %(worktreepath)",
    "refs/heads",
  ]);
  const [, branch, checkout] =
    listed
      .split("\n")
      .map((line) => /^(\S+) (.*)$/.exec(line) ?? [])
      .find(([, it]) => it && isOwn(it) && !it.startsWith("drover/")) ?? [];
  if (!branch) return null;
  const go = checkout ? `cd ${shellWord(checkout)}` : `git switch ${shellWord(branch)}`;
  throw new InputError(
    "wrong_branch",
    `The work of ${name} is on ${branch}. Run \`${go}\`, and try again.`,
  );
}

/** One stage is under way, and none after it. Review-pr starts from ship, which adopts the pull request. */
function resumed(progress: Progress, stage: Stage): Progress {
  const at = Math.min(STAGES.indexOf(stage), STAGES.indexOf("ship"));
  const states = STAGES.map((it, index) => {
    const state = progress[it];
    if (index > at) return [it, "pending"];
    if (index < at) return [it, state];
    // A folder does not keep a review's findings, so only another review can say what to rework.
    if (state === "failed" && it === "review") return [it, "pending"];
    const stays = state === "pending" || (state === "ready" && it !== "ship");
    return [it, stays ? state : "active"];
  });
  return Object.fromEntries(states) as Progress;
}

/** Older shapes kept requirements, tasks and acceptance items in three files. */
async function planOf({ read, status, title }: FabFolder): Promise<string | null> {
  const [plan, tasks] = [await read("plan.md"), await read("tasks.md")];
  if (typeof readPlan(plan ?? "") !== "string") return plan;
  const lists = [fieldAt(status, "checklist", "path"), "checklist.md", "checklists/quality.md"];
  const named = lists.filter(
    (it): it is string => typeof it === "string" && /^[\w/-]+\.md$/.test(it),
  );
  const checklist = (await Promise.all(named.map(read))).find(Boolean);
  const parts = {
    Requirements: await read("spec.md"),
    Tasks: tasks,
    Acceptance: checklist,
    Notes: plan,
  };
  const sections = Object.entries(parts).flatMap(([heading, text]) =>
    text ? [`## ${heading}\n\n${text.trim().replace(/^#{1,2} /gm, "### ")}`] : [],
  );
  return sections.length > 0 ? `${[`# Plan: ${title}`, ...sections].join("\n\n")}\n` : null;
}
