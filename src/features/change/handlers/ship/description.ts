import type { World } from "../../../../adapters/files/world.ts";
import { marker } from "../../../../adapters/forges/forge.ts";
import type { Git } from "../../../../adapters/git/git.ts";
import { count, shortSha } from "../../../../kernel/text.ts";
import {
  byPerson,
  type ReadDecision,
  readDecisions,
  withLatestReplies,
} from "../../../../steps/decisions.ts";
import { bulleted, line, passage } from "../../../../steps/inert.ts";
import {
  countFindings,
  describeFinding,
  describeTests,
  type ProofFacts,
} from "../../../../steps/proof.ts";
import type { Account, Offer } from "../../../../steps/ship.ts";
import { describeStrength } from "../../../../steps/strength.ts";
import type { Summary } from "../../../../steps/summary.ts";
import { inferType } from "../../machine/documents/intake.ts";
import { storedIntake } from "../documents.ts";
import { readStyle, subjectIn } from "../subject.ts";
import { atAGlance } from "./glance.ts";
import type { Parts } from "./layout.ts";
import { summarise } from "./summary.ts";

// With these, a description seldom has to be cut to the forge's limit.
const MAX_ITEMS = 20;
const MAX_REVIEWS = 4;
const MAX_PASSAGE_CHARS = 2500;
const MAX_RECORD_CHARS = 8000;
const MAX_TITLE_CHARS = 120;

const UNTESTED = "> [!WARNING]\n> **Untested.** No test shows that the change works.";

/** In the description of each pull request that one offer of a run has opened. */
export const offerMarker = (run: string, attempt: number): string =>
  marker(`change:${run}:${attempt}`);

export const isDroversPull = ({ body }: { body: string }): boolean =>
  body.includes("<!-- drover:change:");

/** What a reviewer wants to be told. Text is redacted before it is cut, so that no half of a secret is left. */
export async function describeOffer(
  world: World,
  git: Git,
  offer: Offer,
  run: string,
): Promise<{ title: string; parts: Parts; summary: Summary }> {
  const { workspace, account, attempt, branch } = offer;
  const { source, proof, title } = account;
  const read = async (hash: string | null): Promise<string> =>
    hash ? world.redact(await world.blobs.get(hash)) : "";
  const intake = await storedIntake(world, workspace.snapshot);
  const decisions = await readDecisions(account.decisions, world);
  const { summary, paths } = await summarise(world, git, offer, { intake, decisions });
  const work = {
    ...{ title: world.redact(title), paths, type: intake?.facts.type ?? inferType(title) },
    ticket: source?.kind === "linear" ? source.id : null,
  };
  const request = folded("The request", passage(await read(account.request), MAX_PASSAGE_CHARS));
  const assumed = intake?.facts.assumed ?? [];
  const origin = branch === workspace.branch ? "Written by an agent" : "Begun outside Drover";
  const { used } = await world.meter.standing(run);
  return {
    summary,
    title: subjectIn(await readStyle(git, workspace.base.commit), work, MAX_TITLE_CHARS),
    parts: {
      lead: paragraphs(warning(world, proof), atAGlance(summary, proof, used.run)),
      why: paragraphs(passage(intake?.why ?? "", MAX_PASSAGE_CHARS), reference(account), request),
      what: bulleted(intake?.changes.slice(0, MAX_ITEMS) ?? []),
      proof: paragraphs(proved(proof), ...measured(world, proof)),
      attempts: attempted(world, account),
      review: paragraphs(`Review ${account.review}`, ...(await rounds(account, read))),
      decisions: record(decisions),
      assumptions:
        assumed.length > 0
          ? `The request left these open, least certain first:\n\n${bulleted(assumed)}`
          : "",
      foot: `<sub>${origin}, and checked by Drover as change \`${run}\`.</sub>\n${offerMarker(run, attempt)}`,
    },
  };
}

/** The person's words are all there. The author's earliest give way, since the space is limited. */
function record(decisions: readonly ReadDecision[]): string {
  if (!decisions.some(byPerson)) return "";
  const shown = withLatestReplies(decisions, MAX_REVIEWS);
  const room = Math.min(MAX_PASSAGE_CHARS, Math.floor(MAX_RECORD_CHARS / shown.length));
  return shown
    .map(({ kind, about, text }) => {
      const asked = about ? `**Asked** ${line(about, Math.ceil(room / 2))} ` : "";
      const lead = {
        answer: `${asked}**Answered**`,
        revision: "**Revision**",
        steering: `${asked}**Steering**`,
        reply: `**The author**, after ${about}:`,
      }[kind];
      return `1. ${lead} ${line(text, room)}`;
    })
    .join("\n");
}

const paragraphs = (...parts: readonly string[]): string => parts.filter(Boolean).join("\n\n");

const folded = (summary: string, text: string): string =>
  `<details><summary>${summary}</summary>\n\n${text}\n\n</details>`;

function attempted({ redact }: World, { attempts }: Account): string {
  if (!attempts) return "";
  const why = line(redact(attempts.why), MAX_PASSAGE_CHARS);
  return paragraphs(why, bulleted(attempts.each.map(redact)));
}

function reference({ source }: Account): string {
  if (source?.kind === "issue") return `Closes ${source.id}.`;
  return source?.url ? `For [${source.id}](${source.url}).` : "";
}

function warning(world: World, { verdict, findings, checks, strength }: ProofFacts): string {
  if (verdict === "unchecked")
    return "> [!WARNING]\n> **Unchecked.** No check was run on this code.";
  if (verdict !== "held") return strength.grade === "untested" ? UNTESTED : "";
  const shown = findings
    .slice(0, MAX_ITEMS)
    .flatMap(({ judgement, ...finding }) => [
      `- ${line(world.redact(describeFinding(finding)))}`,
      ...(judgement ? [`  - ${line(judgement.message)}`] : []),
    ]);
  const rest = countFindings(findings.slice(MAX_ITEMS));
  if (rest > 0) shown.push(`- And ${count(rest, "more finding")}.`);
  const lead = `**Held.** ${checks.length > 0 ? "The check passes, but look" : "Look"} at ${count(countFindings(findings), "finding")} before you merge:`;
  return ["[!WARNING]", lead, ...shown].map((it) => `> ${it}`).join("\n");
}

function proved({ checks, commit, tests }: ProofFacts): string {
  if (checks.length === 0) return "No check covers this change, so nothing was run.";
  const commands = line(checks.map((check) => `\`${check}\``).join(", "), 1000);
  const outcome = tests?.alreadyFailing.length ? "nothing new failed" : "it passed";
  const ran = `Drover ran ${commands} on ${shortSha(commit)} in a clean checkout, and ${outcome}.`;
  return paragraphs(ran, bulleted(tests ? describeTests(tests) : []));
}

function measured({ redact }: World, { checks, strength, gapsAnswer }: ProofFacts): string[] {
  if (checks.length === 0) return [];
  const gaps = strength.gaps.map((gap) => redact(describeFinding(gap)));
  const answer = gapsAnswer && line(redact(gapsAnswer), MAX_PASSAGE_CHARS);
  return [
    line(redact(describeStrength(strength))),
    bulleted(gaps),
    answer && gaps.length > 0 ? `The author was shown the gaps, and answered: ${answer}` : "",
  ];
}

async function rounds(
  { reviews }: Account,
  read: (hash: string | null) => Promise<string>,
): Promise<string[]> {
  const told: string[] = [];
  for (const [index, review] of [...reviews.entries()].slice(-MAX_REVIEWS)) {
    const [findings, response] = [await read(review.findings), await read(review.response)];
    if (!findings.startsWith("- ")) continue;
    const reply = response && `The author replied: ${passage(response, MAX_PASSAGE_CHARS)}`;
    told.push(
      folded(
        `Findings of review ${index + 1}`,
        paragraphs(passage(findings, MAX_PASSAGE_CHARS), reply),
      ),
    );
  }
  return told;
}
