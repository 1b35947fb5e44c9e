import { invariant } from "../../../kernel/errors.ts";
import { attachmentsText } from "../../../steps/attachment.ts";
import { digests } from "../../../steps/context/memory.ts";
import type { ContextPlan } from "../../../steps/context/plan.ts";
import { type Text, when } from "../../../steps/context/prompt.ts";
import { byPerson, type Decision, decisionsText } from "../../../steps/decisions.ts";
import { describeFinding, describeProof, describeTests } from "../../../steps/proof.ts";
import { describeStrength } from "../../../steps/strength.ts";
import { AT_GATE, decisionsFor } from "./decisions.ts";
import { inferType } from "./documents/intake.ts";
import { keptLessons, mayPropose } from "./lessons.ts";
import { baseMoved, parents, parentsWork, wholeGoal } from "./parents.ts";
import { type Brief, type ChangeState, titleOf, workspaceOf } from "./state.ts";
import { answersSteering } from "./steering.ts";
import { DOCUMENTS, MEMORY_DIR } from "./survey.ts";
import { findingsToReview, toJudge } from "./test-changes.ts";

/** After this many reworks in a row that only fixed code, the plan itself must be questioned. */
export const MAX_FIX_CODE_STREAK = 2;

/** A conversation is given the project's files once, and the topics once the intake has named them. */
export function briefing({ facts }: ChangeState, brief: Brief, { session }: ContextPlan): Text {
  const { project, topics } = facts.briefing ?? {};
  const due = [!session && project, (!session || brief.for === "plan") && topics];
  const files = due.flatMap((blob) => (blob ? [{ blob }] : []));
  return files.length > 0 ? { template: "briefing", values: { files } } : "";
}

/** All that a new conversation is told before its step. */
export function goal(state: ChangeState, brief: Brief): Text {
  const { request: blob, site, origin } = state.params;
  const rules = (origin?.redLines ?? []).map(({ rule, paths }) =>
    paths.length > 0 ? `${rule} (${paths.join(", ")})` : rule,
  );
  const request =
    rules.length > 0 ? [{ blob }, `These rules must not be broken:\n${list(rules)}`] : { blob };
  return [
    { template: "goal", values: { ...commonValues(state), request } },
    attachmentsText(site.documentsDir, site.attachments),
    { template: "blocked" },
    keptLessons(state),
    wholeGoal(state),
    parents(state),
    decisionsText(decisionsFor(state, brief)),
  ];
}

function commonValues({ params, settings, facts }: ChangeState): Record<string, Text> {
  const checks = settings.checks.map(({ command, dir }) =>
    dir ? `\`${command}\` (in \`${dir}\`)` : `\`${command}\``,
  );
  const others = settings.checks.flatMap((it) => it.others ?? []).map((it) => `\`${it}\``);
  const rest =
    others.length > 0 ? `; also ${others.join(", ")}, unless that failed before your change` : "";
  return {
    dir: params.site.documentsDir,
    check: (checks.join(", ") || "(none is set up)") + rest,
    has_check: when(checks.length > 0),
    has_intake: when(facts.intake),
    has_plan: when(facts.plan),
  };
}

/** A conversation that goes on is reminded of what the person has said, and knows its own replies. */
export function task(
  state: ChangeState,
  brief: Brief,
  { step, recipe }: { step: string; recipe: ContextPlan },
): Text {
  const last = digests(state.memory).at(-1);
  const knows_plan = when(!recipe.goal && last?.name === "plan");
  const values = { ...commonValues(state), ...briefValues(state, brief), knows_plan };
  // A repository's own `apply.md` is about a plan.
  const isPlanless = brief.for === "apply" && !state.facts.plan;
  const wasCutShort = last?.outcome === "steered" && last.name === step;
  return [
    recipe.goal ? "" : decisionsText(decisionsFor(state, brief).filter(byPerson)),
    brief.for === "recheck" ? "" : baseMoved(state),
    wasCutShort ? { template: "steered" } : "",
    outdatesIntake(state, brief) ? { template: "keep-intake", values } : "",
    { template: isPlanless ? "apply-unplanned" : brief.for, values },
    answersSteering(state, brief) && brief.for !== "revise" ? { template: "may-decline" } : "",
    mayPropose(brief) ? { template: "may-propose" } : "",
  ];
}

/** What was said at the gate has been worked into the intake already. */
function outdatesIntake({ facts, decisions }: ChangeState, brief: Brief): boolean {
  const isLater = (it: Decision): boolean => byPerson(it) && !it.about?.startsWith(AT_GATE);
  const isAuthor = ["plan", "apply", "revise", "steer", "insist", "rework"].includes(brief.for);
  return isAuthor && facts.intake !== null && decisions.some(isLater);
}

function briefValues(state: ChangeState, brief: Brief): Record<string, Text> {
  const { base, snapshot } = workspaceOf(state);
  const document = (name: string): Text => {
    const blob = snapshot.documents[name];
    return blob ? { blob } : "(There is none.)";
  };
  const diff = { diff: { from: base.commit, to: snapshot.commit } };
  switch (brief.for) {
    case "intake":
      return { may_apply: when(brief.mayApply) };
    case "plan":
    case "steer":
      return {};
    case "recheck":
      return { parents: parentsWork(state) };
    case "reword":
      return { output: { blob: brief.output }, file: DOCUMENTS.message };
    case "adopt":
      return { base: base.commit, diff };
    case "revise":
      return { feedback: { blob: brief.words } };
    case "resolve":
      return { onto: brief.onto, files: list(brief.files) };
    case "ci":
      return { names: brief.names.join(", "), logs: { blob: brief.logs } };
    case "triage":
      invariant(state.delivery.round, "comments are in hand before they are triaged");
      return { comments: { blob: state.delivery.round.comments } };
    case "hydrate":
      return { memory: MEMORY_DIR, base: base.commit };
    case "clarify":
      return { questions: list(state.facts.intake?.questions ?? []), answer: brief.words };
    case "insist":
      return { answer: brief.words };
    case "apply":
      return { plan: document(DOCUMENTS.plan) };
    case "repair":
      return { what: brief.what, output: { blob: brief.output } };
    case "gaps":
      return { gaps: list(brief.gaps.map(describeFinding)) };
    case "rework": {
      const findings = state.reviews.at(-1)?.findings;
      return {
        findings: findings ? { blob: findings } : "(A person failed the review.)",
        direction: direction(state, brief),
      };
    }
    case "review":
      return {
        type: state.facts.intake?.type ?? inferType(titleOf(state)),
        base: base.commit,
        plan: document(DOCUMENTS.plan),
        is_small: when(state.isPlanless),
        diff,
        proof: [proofRun(state), proofFindings(state), proofStrength(state)],
        earlier: earlierReviews(state),
      };
  }
}

function direction(state: ChangeState, { action, words }: Brief & { for: "rework" }): Text {
  const mustRevise = !action && state.fixCodeStreak >= MAX_FIX_CODE_STREAK;
  return [
    action ? `The person who asked for this change chose the action: **${action}**.` : "",
    words ? `They add: ${words}` : "",
    mustRevise ? "Fixing code alone has not been enough, so choose one of the other two." : "",
  ];
}

function proofRun({ proof, snapshot }: ChangeState): Text {
  if (!proof || proof.tree !== snapshot?.tree || proof.ran.length === 0) return "";
  const { tests } = proof;
  const values = {
    result: describeProof(proof),
    tests: tests ? describeTests(tests).join(" ") : "",
  };
  return { template: "proof-run", values };
}

function proofFindings(state: ChangeState): Text {
  const found = findingsToReview(state);
  if (found.length === 0) return "";
  const findings = found.map((it, index) => `${index + 1}. ${describeFinding(it)}`).join("\n");
  const numbers = toJudge(found).map(({ number }) => String(number));
  const [first] = numbers;
  return [
    { template: "proof-findings", values: { findings } },
    first ? { template: "test-changes", values: { numbers: numbers.join(", "), first } } : "",
  ];
}

function proofStrength({ proof, snapshot, gapsShown }: ChangeState): Text {
  const strength = proof?.tree === snapshot?.tree ? proof?.strength : undefined;
  if (!strength || strength.grade === "unmeasured" || strength.grade === "no_code") return "";
  const gaps = strength.gaps.map(describeFinding);
  const answer = gapsShown?.answer;
  return [
    { template: "proof-strength", values: { grade: describeStrength(strength) } },
    gaps.length > 0 ? { template: "proof-gaps", values: { gaps: list(gaps) } } : "",
    answer ? { template: "gaps-answer", values: { answer } } : "",
  ];
}

function earlierReviews({ reviews }: ChangeState): Text {
  return reviews.map(({ passed, findings, response }, index) => {
    const values = {
      number: String(index + 1),
      findings: { blob: findings },
      response: response ? { blob: response } : "(No reply.)",
    };
    return passed ? "" : { template: "earlier-review", values };
  });
}

function list(items: readonly string[]): string {
  return items.map((item) => `- ${item}`).join("\n") || "(No particular question.)";
}
