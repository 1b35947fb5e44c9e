import type { RunView } from "../../../app/run-view.ts";
import { withCommands } from "../../../cli/render/commands.ts";
import { command, field, heading, spent } from "../../../cli/render/fields.ts";
import { proofDetails } from "../../../cli/render/proof.ts";
import { type Style, safe } from "../../../cli/render/style.ts";
import { checkField, describeAgent, termFields } from "../../../cli/render/terms.ts";
import { own } from "../../../kernel/record.ts";
import { clip } from "../../../kernel/text.ts";
import { type CiState, describeForge } from "../../../steps/forge.ts";
import type { Publication } from "../../../steps/ship.ts";
import { GATE } from "../machine/documents/confidence.ts";
import { type Progress, STAGES } from "../machine/stages.ts";
import type { ChangeParams } from "../machine/state.ts";
import type { ChangeListing } from "../shelf.ts";

const MAX_ASSUMED = 3;

const CI_WORDS: Readonly<Record<CiState, string>> = {
  passed: "passed",
  failed: "failed",
  pending: "still running when Drover last looked",
  absent: "none reported, which is not a pass",
};

/** What a new change will use, said before anything is spent. */
export function opening(style: Style, id: string, params: ChangeParams): string[] {
  const { agents, settings, sandboxGaps, shipping, notes } = params;
  const [writer, worker, reviewer] = [agents.default, agents.doing, agents.review].map((agent) =>
    describeAgent(agent, sandboxGaps, settings.sandboxFallback),
  );
  return [
    ...heading(style, { id, title: params.title }),
    ...field(style, "agent", writer ?? ""),
    ...(worker === writer ? [] : field(style, "worker", worker ?? "")),
    ...(reviewer === writer ? [] : field(style, "reviewer", reviewer ?? "")),
    ...termFields(style, Object.values(agents)),
    ...checkField(style, settings.checks),
    ...(shipping.forge.kind === "local"
      ? []
      : field(style, "pr", `a draft on ${describeForge(shipping.forge)}`)),
    ...notes.flatMap((it) => field(style, "note", withCommands(it))),
    "",
  ];
}

/** What a change that has shipped came to. `cd` leads each command that needs its repository. */
export function shippedFields(
  style: Style,
  run: RunView,
  shipped: Publication,
  cd: string,
): string[] {
  const { id, change, actions } = run;
  const pr = change?.pr ? [command(style, "pr", change.pr)] : [];
  if (change?.merged) return pr;
  const isHeld = change?.proof?.verdict === "held";
  const unchecked = change?.proof?.verdict === "unchecked" && change.pr ? " --allow-unchecked" : "";
  const inRepo = (text: string): string => (text.startsWith("drover ") ? text : cd + text);
  const own = isHeld ? `drover change merge ${id}` : inRepo(shipped.merge) + unchecked;
  // Drover has no branch to merge into where the base is a tag, but git's command still holds.
  const merge =
    actions.includes("merge") ||
    actions.includes("accept") ||
    (!own.startsWith("drover ") && !actions.includes("resume"))
      ? own
      : null;
  const listed = (name: string, items: readonly string[] = []): string[] =>
    items.flatMap((it, index) => field(style, index === 0 ? name : "", it));
  return [
    ...(change?.proof ? proofDetails(style, change.proof) : []),
    ...(change?.accepted
      ? field(style, "accepted", "You have accepted those findings, for exactly this code.")
      : []),
    ...pr,
    ...(change?.pr && change.ci ? field(style, "ci", CI_WORDS[change.ci]) : []),
    ...field(
      style,
      "branch",
      `${(change?.pr && change.adopted) || run.branch}, on ${change?.base?.name}`,
    ),
    ...field(style, "diff", shipped.stat),
    ...listed("assumed", change?.assumptions.slice(0, MAX_ASSUMED)),
    ...listed("consider", change?.findings),
    ...field(style, "spent", spent(run.usage)),
    command(style, "look", inRepo(shipped.look)),
    ...(actions.includes("resume")
      ? [command(style, "continue", `drover change continue ${id}`)]
      : []),
    ...(actions.includes("accept") ? [command(style, "accept", `drover change accept ${id}`)] : []),
    ...(change?.notPushed ? [command(style, "push", `drover change push ${id}`)] : []),
    ...(merge ? [command(style, "merge", merge)] : []),
  ];
}

/** An intake that waits to be read. */
export function intakeLines(
  style: Style,
  { id, title, change, question, files }: RunView,
): string[] {
  const confidence = change?.confidence ?? 0;
  const lead = confidence < GATE ? style.yellow("Unclear.") : style.green("Drafted.");
  return [
    ...style.hanging(`${style.bold(lead)} `, `${title} (confidence ${confidence.toFixed(1)} of 5)`),
    ...(question?.details ?? []).flatMap((detail) => style.hanging("  - ", detail)),
    command(style, "read", files.intake ?? ""),
    command(style, "clarify", `drover change clarify ${id} "…"`),
    command(style, "build", `drover change continue ${id}${confidence < GATE ? " --force" : ""}`),
  ];
}

/** A pipe gets the patch exactly, and a terminal gets it in colour and with nothing to obey. */
export function diffLines(style: Style, diff: string): string[] {
  if (!style.live) return [diff];
  const paints = { "+": style.green, "-": style.red, "@": style.cyan, d: style.bold };
  const paintOf = (line: string): ((text: string) => string) | undefined =>
    own(paints, line.charAt(0));
  return safe(diff)
    .split("\n")
    .map((line) => paintOf(line)?.(line) ?? line);
}

export function changeTable(style: Style, changes: readonly ChangeListing[]): string[] {
  if (changes.length === 0) return ['There are none. `drover change new "…"` starts one.'];
  const rows = changes.map(({ active, name, stage, state, title, pr }) => [
    `${active ? "*" : " "} ${safe(name)}`,
    stage ?? "",
    state,
    clip(safe(title), 60),
    style.dim(safe(pr ?? "")),
  ]);
  return style.table([["  CHANGE", "STAGE", "STATE", "TITLE", ""].map(style.dim), ...rows]);
}

/** The six stages on one line, each marked so that it reads without colour too. */
export function track(style: Style, progress: Progress): string {
  const looks = {
    done: ["✓", style.green],
    active: ["●", style.cyan],
    ready: ["◐", style.yellow],
    failed: ["✗", style.red],
    pending: ["○", style.dim],
    skipped: ["–", style.dim],
  } as const;
  return STAGES.map((stage) => {
    const [sign, paint] = looks[progress[stage]];
    return paint(`${sign} ${stage}`);
  }).join("  ");
}
