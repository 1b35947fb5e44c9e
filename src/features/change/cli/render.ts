import type { RunView } from "../../../app/run-view.ts";
import { withCommands } from "../../../cli/render/commands.ts";
import { command, field, heading } from "../../../cli/render/fields.ts";
import { type Style, safe } from "../../../cli/render/style.ts";
import { checkField, describeAgent, termFields } from "../../../cli/render/terms.ts";
import { own } from "../../../kernel/record.ts";
import { clip } from "../../../kernel/text.ts";
import { describeDraft } from "../../../steps/forge.ts";
import { authorOf } from "../machine/attempts/ranking.ts";
import { everyAgent } from "../machine/attempts/state.ts";
import { type Progress, STAGES } from "../machine/stages.ts";
import type { ChangeListing } from "../shelf.ts";
import type { Started } from "../start.ts";

/** What a new change will use, said before anything is spent. */
export function opening(style: Style, id: string, params: Started["params"]): string[] {
  const { agents, settings, sandboxGaps, shipping, notes, attempts } = params;
  const attached = params.site.attachments?.map(({ name }) => name).join(", ");
  const authors = attempts?.agents ?? [];
  const by = authors.map(authorOf).join("; ");
  const [writer, worker, reviewer] = [agents.default, agents.doing, agents.review].map((agent) =>
    describeAgent(agent, sandboxGaps, settings.sandboxFallback),
  );
  return [
    ...heading(style, { id, title: params.title }),
    ...field(style, "agent", writer ?? ""),
    ...(worker === writer ? [] : field(style, "worker", worker ?? "")),
    ...(reviewer === writer ? [] : field(style, "reviewer", reviewer ?? "")),
    ...(attempts ? field(style, "attempts", `${attempts.count}${by && `, by ${by}`}`) : []),
    ...termFields(style, everyAgent(params)),
    ...(attached ? field(style, "attached", attached) : []),
    ...checkField(style, settings.checks),
    ...(shipping.forge.kind === "local" ? [] : field(style, "pr", describeDraft(shipping.forge))),
    ...notes.flatMap((it) => field(style, "note", withCommands(it))),
    "",
  ];
}

/** An intake that waits to be read. */
export function intakeLines(
  style: Style,
  { id, title, change, question, files }: RunView,
): string[] {
  const confidence = change?.confidence ?? 0;
  const isUnclear = question?.reason.code === "low_confidence";
  const lead = isUnclear ? style.yellow("Unclear.") : style.green("Drafted.");
  return [
    ...style.hanging(`${style.bold(lead)} `, `${title} (confidence ${confidence.toFixed(1)} of 5)`),
    ...(question?.details ?? []).flatMap((detail) => style.hanging("  - ", detail)),
    command(style, "read", files.intake ?? ""),
    command(style, "clarify", `drover change clarify ${id} "…"`),
    command(style, "build", `drover change continue ${id}${isUnclear ? " --force" : ""}`),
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
