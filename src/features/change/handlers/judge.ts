import { join } from "node:path";
import { readText } from "../../../adapters/files/durable.ts";
import type { World } from "../../../adapters/files/world.ts";
import type { Reason } from "../../../kernel/errors.ts";
import { clip, clipWords, count, some } from "../../../kernel/text.ts";
import type { BlobHash } from "../../../steps/context/prompt.ts";
import { readWords } from "../../../steps/decisions.ts";
import { APPLIED, DECLINED, saidAfter, splitSubject, TOO_BIG } from "../../../steps/reply.ts";
import { findingsAsMarkdown } from "../../../steps/reviewing.ts";
import { readIntake } from "../machine/documents/intake.ts";
import { readPlan, reworkAction } from "../machine/documents/plan.ts";
import { type Claim, checkClaim } from "../machine/documents/test-changes.ts";
import { readTriage } from "../machine/documents/triage.ts";
import { readVerdict } from "../machine/documents/verdict.ts";
import { DOCUMENTS, type Expectation, type Review, type SurveyFacts } from "../machine/survey.ts";
import type { Documents } from "./documents.ts";

const NO_CHANGE = /^\W*no changes? (?:is |are )?needed\b[\s*_:.,;—–-]*(\S.*)/ims;

const MAX_ANSWER_CHARS = 4000;

/** What a turn left behind. */
interface TurnOutput {
  readonly dir: string;
  readonly worktree: string;
  readonly documents: Documents;
  readonly tree: string;
  readonly reply: BlobHash | null;
  readonly corrected?: readonly BlobHash[] | undefined;
  /** Those with work in them that exists nowhere else. */
  readonly submodules: readonly string[];
  /** New files that were kept out of the snapshot as accidents. */
  readonly leftovers: readonly string[];
}

type Judgement = Partial<
  Pick<
    SurveyFacts,
    | "review"
    | "noChange"
    | "action"
    | "triage"
    | "answer"
    | "declined"
    | "tooBig"
    | "title"
    | "isApplied"
  > & {
    problem: Reason;
    note: Reason;
  }
>;

/** Measures a turn's work against what was expected of it. The agent's word counts for nothing. */
export async function judge(
  world: World,
  expect: Expectation,
  left: TurnOutput,
): Promise<Judgement> {
  switch (expect.for) {
    case "nothing":
    case "memory":
      return {};
    case "intake":
      return judgeIntake(world, expect, left);
    case "plan": {
      const plan = readPlan(left.documents.plan ?? "");
      return typeof plan === "string" ? unusable(left, "plan", plan) : {};
    }
    case "tasks":
      return judgeAuthor(world, expect, left);
    case "message": {
      const written = left.documents.message?.trim();
      if (written && written !== (await world.blobs.get(expect.refused)).trim()) return {};
      return unusable(left, "message", "it is empty, or is still the message that was refused");
    }
    case "verdict":
      return judgeVerdict(world, expect, left);
    case "triage":
      return judgeTriage(world, expect, left);
    case "resolution":
      return judgeResolution(expect.files, left);
  }
}

/** A change that was made along with its intake is held to all that one made in apply is. */
async function judgeIntake(
  world: World,
  { startTree }: Expectation & { for: "intake" },
  left: TurnOutput,
): Promise<Judgement> {
  const intake = readIntake(left.documents.intake ?? "");
  if (typeof intake === "string") return unusable(left, "intake", intake);
  if (!startTree || left.tree === startTree || !intake.facts.small) return {};
  const replies = await repliesOf(world, left);
  if (!replies.some((it) => saidAfter(it, APPLIED))) return {};
  const problem = unshippable(left);
  return problem ? { problem } : { isApplied: true };
}

/** Those that were corrected, and then the last. */
function repliesOf({ blobs }: World, { corrected = [], reply }: TurnOutput): Promise<string[]> {
  return Promise.all([...corrected, reply].map((it) => (it ? blobs.get(it) : "")));
}

/** What an author said before a correction still stands, unless it has said otherwise since. */
async function judgeAuthor(
  world: World,
  expect: Expectation & { for: "tasks" },
  left: TurnOutput,
): Promise<Judgement> {
  const replies = await repliesOf(world, left);
  const reply = replies.at(-1) ?? "";
  const latest = (read: (text: string) => string | null): string =>
    replies.map(read).findLast(Boolean) ?? "";
  const said = (label: string): string =>
    clip(
      latest((text) => saidAfter(text, label)),
      MAX_ANSWER_CHARS,
    );
  const tooBig = expect.mayGrow && said(TOO_BIG);
  if (tooBig) return { tooBig };
  const declined = expect.mayDecline ? said(DECLINED) : "";
  const title =
    expect.isPlanless &&
    clipWords(
      latest((text) => splitSubject(text).subject),
      120,
    );
  const judged = await judgeTasks(world, expect, left, declined || NO_CHANGE.exec(reply)?.[1]);
  // A task that the author has declined is rightly unticked.
  const isExcused = declined && judged.problem?.code === "tasks_unfinished";
  return {
    ...(!isExcused && judged),
    ...(expect.keepsAnswer && reply && { answer: clip(reply, MAX_ANSWER_CHARS) }),
    ...(declined && { declined }),
    ...(title && { title }),
  };
}

/** `excuse` is the author's reason, if it has given one, for leaving the code as it was. */
async function judgeTasks(
  world: World,
  { startTree, planBefore, isPlanless }: Expectation & { for: "tasks" },
  left: TurnOutput,
  excuse: string | undefined,
): Promise<Judgement> {
  const problem = unshippable(left);
  if (problem) return { problem };
  if (left.tree === startTree) {
    if (excuse) return { noChange: clip(excuse, MAX_ANSWER_CHARS) };
    const message =
      "No file in the worktree has changed. Make the change, or reply with a line that starts `No change needed:` and gives the reason.";
    return { problem: { code: "no_change", message } };
  }
  const plan = readPlan(left.documents.plan ?? "");
  if (typeof plan === "string") return isPlanless ? {} : unusable(left, "plan", plan);
  const { openTasks } = plan;
  if (openTasks.length > 0) {
    const message = `${join(left.dir, DOCUMENTS.plan)} still has ${count(openTasks.length, "unticked task")}: ${some(openTasks)}. Finish each one, and tick it.`;
    return { problem: { code: "tasks_unfinished", message } };
  }
  const before = readPlan(planBefore ? await world.blobs.get(planBefore) : "");
  if (typeof before === "string") return {};
  const dropped = before.facts.tasks - plan.facts.tasks;
  const message = `The agent took ${count(dropped, "task")} out of its plan while carrying it out.`;
  return {
    action: reworkAction(before, plan),
    ...(dropped > 0 && { note: { code: "tasks_dropped", message } }),
  };
}

function unshippable(left: TurnOutput): Reason | null {
  if (left.submodules.length > 0) {
    const message = `The submodule ${some(left.submodules)} has edits or commits that a change to this repository cannot carry. Undo them, and say in your reply what that repository needs.`;
    return { code: "submodule_edited", message };
  }
  if (left.leftovers.length > 0) {
    const message = `These files look like accidents, by their names or sizes, and are not in the change: ${some(left.leftovers, 20)}. Delete each one. If one belongs in the commit, add a line \`Keep: ITS/PATH\` to the end of ${join(left.dir, DOCUMENTS.plan)}. A copy of a file that was attached to the request never does.`;
    return { code: "leftover_files", message };
  }
  return null;
}

async function judgeVerdict(
  world: World,
  expect: Expectation & { for: "verdict" },
  left: TurnOutput,
): Promise<Judgement> {
  const verdict = readVerdict(left.documents.result ?? "");
  if (typeof verdict === "string") return unusable(left, "result", verdict);
  const { must_fix, should_fix, nice_to_have } = verdict.findings;
  const judgements = await checkedClaims(world, expect, verdict.claims);
  return {
    review: {
      passed: verdict.passed,
      findings: await world.blobs.put(findingsAsMarkdown(verdict.findings)),
      mustFix: must_fix.length,
      others: should_fix.length + nice_to_have.length,
      headlines: (verdict.passed ? [...should_fix, ...nice_to_have] : must_fix)
        .slice(0, 5)
        .map((finding) => clip(finding, 200)),
      ...(should_fix.length > 0 && {
        shouldFix: await world.blobs.put(JSON.stringify(should_fix)),
      }),
      ...(judgements && { judgements }),
    },
  };
}

/** A quote is stored, so it is redacted, and so is the text in which it is looked for. */
async function checkedClaims(
  { blobs, redact }: World,
  { judges, asked }: Expectation & { for: "verdict" },
  claims: readonly Claim[],
): Promise<Review["judgements"]> {
  if (claims.length === 0) return undefined;
  const texts = await Promise.all(
    asked.map(async (words) => redact(await readWords(words, blobs))),
  );
  return Object.fromEntries(
    judges.flatMap(({ number, key }) => {
      const claim = claims.find(({ finding }) => finding === number);
      return claim ? [[key, checkClaim({ ...claim, quote: redact(claim.quote) }, texts)]] : [];
    }),
  );
}

async function judgeTriage(
  world: World,
  { ids, startTree }: Expectation & { for: "triage" },
  left: TurnOutput,
): Promise<Judgement> {
  const decisions = readTriage(left.documents.triage ?? "", ids);
  if (typeof decisions === "string") return unusable(left, "triage", decisions);
  const fixed = decisions.filter(({ action }) => action === "fix").map(({ id }) => id);
  if (fixed.length > 0 && left.tree === startTree) {
    const message = `You marked ${some(fixed)} as fixed, yet no file has changed. Make the fix, or choose another action.`;
    return { problem: { code: "no_change", message } };
  }
  return { triage: await world.blobs.put(JSON.stringify(decisions)) };
}

async function judgeResolution(
  files: readonly string[],
  { worktree }: TurnOutput,
): Promise<Judgement> {
  const texts = await Promise.all(files.map((path) => readText(join(worktree, path))));
  const marked = files.filter((_, index) => /^(<{7}|>{7}) [0-9a-f]{40}/m.test(texts[index] ?? ""));
  const message = `There are still conflict markers in ${some(marked)}.`;
  return marked.length > 0 ? { problem: { code: "conflicts_left", message } } : {};
}

function unusable({ dir, documents }: TurnOutput, kind: keyof Documents, why: string): Judgement {
  const path = join(dir, DOCUMENTS[kind]);
  return documents[kind] === null
    ? { problem: { code: `missing_${kind}`, message: `${path} was not written.` } }
    : { problem: { code: `malformed_${kind}`, message: `${path} is malformed: ${why}.` } };
}

export function onlyTicksAcceptance(planBefore: string, planAfter: string): boolean {
  const before = readPlan(planBefore);
  const after = readPlan(planAfter);
  if (typeof before === "string" || typeof after === "string") return false;
  const sameTicks = before.facts.tasksDone === after.facts.tasksDone;
  return sameTicks && reworkAction(before, after) === "fix-code";
}
