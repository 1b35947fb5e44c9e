import type { World } from "../../../../adapters/files/world.ts";
import type { Git } from "../../../../adapters/git/git.ts";
import { type LineCount, lineCounts, totalLines } from "../../../../adapters/git/line-counts.ts";
import { isCode, kindOf } from "../../../../adapters/proof/findings/kinds.ts";
import { clipWords, excerpt } from "../../../../kernel/text.ts";
import { type ReadDecision, saidByPerson } from "../../../../steps/decisions.ts";
import type { ProofFacts } from "../../../../steps/proof.ts";
import {
  APPLIED,
  beginsWith,
  findLabelled,
  saidAfter,
  splitSubject,
  WARNING,
} from "../../../../steps/reply.ts";
import { placeIn } from "../../../../steps/reviewing.ts";
import type { Offer } from "../../../../steps/ship.ts";
import type { Place, Summary } from "../../../../steps/summary.ts";
import { ACCOUNTS } from "../../machine/decisions.ts";
import type { Intake } from "../../machine/documents/intake.ts";

// The summary is kept in the run's state, so each part has a limit, far above what is usual.
const MAX_CHARS = 4000;
const MAX_ITEMS = 10;
const MAX_ASSUMED = 3;
const MAX_PLACES = 3;

/** With the paths that the change touches. */
export async function summarise(
  world: World,
  git: Git,
  { workspace: { base }, commit, account }: Offer,
  { intake, decisions }: { intake: Intake | null; decisions: readonly ReadDecision[] },
): Promise<{ summary: Summary; paths: string[] }> {
  const span = [base.commit, commit] as const;
  const edited = await lineCounts(git, span, "--find-renames");
  const listed = account.shouldFix ? await world.blobs.get(account.shouldFix) : "[]";
  const kept = (texts: readonly string[]): string[] =>
    texts.map((it) => excerpt(world.redact(it), MAX_CHARS));
  const shouldFix = kept((JSON.parse(listed) as string[]).slice(0, MAX_ITEMS));
  const doubted = doubtedPlaces(account.proof, shouldFix, edited);
  const summary = {
    does: clipWords(world.redact(account.does ?? (intake ? purposeOf(intake) : "")), MAX_CHARS),
    said: kept(saidByPerson(decisions).slice(-MAX_ITEMS)),
    size: {
      files: edited.length,
      added: totalLines(edited, "added"),
      removed: totalLines(edited, "removed"),
    },
    author: kept(authorsWords(decisions).slice(-MAX_ITEMS)),
    shouldFix,
    questions: intake?.openQuestions.slice(0, MAX_ITEMS) ?? [],
    assumptions: intake?.facts.assumed?.slice(0, MAX_ASSUMED) ?? [],
    readFirst: doubted.length > 0 ? doubted : await largestEdit(git, span, edited),
    ...(account.reviewWaived && { reviewWaived: account.reviewWaived }),
  };
  return { summary, paths: edited.map(({ path }) => path) };
}

function purposeOf({ why, changes }: Intake): string {
  const areas = changes.slice(0, MAX_ITEMS).map((it) => it.replace(/\.$/, ""));
  return areas.length > 0 ? `${why} ${areas.join(". ")}.` : why;
}

function authorsWords(decisions: readonly ReadDecision[]): string[] {
  const replies = decisions
    .filter(({ kind }) => kind === "reply")
    .filter(({ about, text }) => ACCOUNTS.includes(about) || saidAfter(text, WARNING))
    .map(({ text }) => shortened(unlabelled(splitSubject(text).account)));
  return [...new Set(replies)].filter(Boolean);
}

/** `Applied:` is said to Drover, and tells a person nothing. */
function unlabelled(reply: string): string {
  return (beginsWith(reply, APPLIED) && saidAfter(reply, APPLIED)) || reply;
}

/** Warnings come last in a reply, so it is the account before them that gives way. */
function shortened(reply: string): string {
  const at = findLabelled(reply, WARNING)[0]?.at;
  if (!at || reply.length <= MAX_CHARS) return reply;
  const warnings = reply.slice(at);
  const room = Math.max(MAX_CHARS / 10, MAX_CHARS - warnings.length - 2);
  return `${excerpt(reply.slice(0, at), room)}\n${warnings}`;
}

function doubtedPlaces(
  { findings, strength }: ProofFacts,
  shouldFix: readonly string[],
  edited: readonly LineCount[],
): Place[] {
  const paths = edited.map(({ path }) => path);
  const suggested = shouldFix.flatMap((text) => {
    const { file, line } = placeIn(text, paths) ?? {};
    return file && line ? { file, line, why: "which the reviewer would change" } : [];
  });
  const places = [
    ...findings.flatMap(({ file, line }) =>
      file ? { file, line: line ?? 1, why: "where the proof has a finding" } : [],
    ),
    ...suggested,
    ...strength.gaps.map(({ file, line }) => ({
      file,
      line,
      why: "where no test notices a fault",
    })),
  ];
  const isFirst = (place: Place): boolean =>
    places.find(({ file, line }) => file === place.file && line === place.line) === place;
  return places.filter(isFirst).slice(0, MAX_PLACES);
}

/** Of the code if it changes any, and not of its tests. */
async function largestEdit(
  git: Git,
  span: readonly string[],
  edited: readonly LineCount[],
): Promise<Place[]> {
  const rank = ({ path }: LineCount): number => Number(kindOf(path) === "source" && isCode(path));
  const size = ({ added, removed }: LineCount): number => (added ?? 0) + (removed ?? 0);
  const [most] = edited
    .filter(({ added }) => added)
    .toSorted((a, b) => rank(b) - rank(a) || size(b) - size(a));
  if (!most) return [];
  const file = most.path;
  const patch = await git.run(["diff-tree", "-U0", ...span, "--", `:(literal)${file}`]);
  const [hunk] = [...patch.matchAll(/^@@ \S+ \+(\d+)(?:,(\d+))? @@/gm)]
    .map(([, line, length = 1]) => ({ line: Number(line), length: Number(length) }))
    .toSorted((a, b) => b.length - a.length);
  return hunk ? [{ file, line: hunk.line, why: "its largest edit" }] : [];
}
