import { own } from "../../../kernel/record.ts";
import { count, shortSha } from "../../../kernel/text.ts";
import { describeFindings, describeProof } from "../../../steps/proof.ts";
import type { FileText } from "./contracts.ts";
import { BOUNDS, numbered, SUPERVISOR } from "./definition.ts";
import type { Brief, Channel, Directive, Gap, Gate, Round, Slice } from "./edges.ts";
import { type LoopState, mustConverge, standingOf } from "./state.ts";

// The edges as people and nodes read them. They hold no time, session or run id, so the same work
// gives the same text.

export const LEDGER_FILE = "ledger.md";
export const DIRECTIVES_FILE = "directives.md";

const MAX_GATE_FINDINGS = 10;

export const directiveId = ({ number }: { number: number }): string => numbered("D", number);

export const bullets = (items: readonly string[]): string =>
  items.map((item) => `- ${item}`).join("\n");

const section = (title: string, body: string): string => body && `## ${title}\n${body}`;

const page = (...parts: string[]): string => `${parts.filter(Boolean).join("\n\n")}\n`;

export function unfolded({ directives, ledger }: LoopState): Directive[] {
  return directives.live.filter(
    ({ number }) => number > ledger.watermark && !ledger.foldedAhead.includes(number),
  );
}

export function liveFiles(state: LoopState): Record<string, FileText> {
  const channels = Object.entries(state.channels).map(([edge, { entries }]) => [
    `edge-${edge}.md`,
    page(`# ${edge}`, entriesText(entries)),
  ]);
  const findings = state.briefs.flatMap((brief) =>
    brief.findings ? [[`findings/${brief.id}.md`, findingsText(brief)]] : [],
  );
  return {
    [LEDGER_FILE]: ledgerText(state),
    [DIRECTIVES_FILE]: directivesText(state),
    ...Object.fromEntries([...channels, ...findings]),
  };
}

export const entriesText = (entries: Channel["entries"]): string =>
  entries.map(({ number, text }) => `${number}. ${text}`).join("\n");

export function findingsText({ findings }: Brief): FileText {
  return findings?.text
    ? { blob: findings.text }
    : `Status: ${findings?.status}\n\n${findings?.answer}\n`;
}

export function sliceLines({ item, paths, verify, context }: Slice): string[] {
  return [
    `Item: ${item}`,
    `May touch: ${paths.join(", ") || "nothing"}`,
    `Verify: \`${verify}\``,
    ...(context.length > 0 ? [`Context: ${context.join(", ")}`] : []),
  ];
}

export function roundLine({ number, outcome, tag, item, change, evidence }: Round): string {
  return `Round ${number}${tag ? ` [${tag}]` : ""} ${outcome}: ${item} | ${change} | ${evidence}`;
}

export function gateLines({ boundary, proof }: Gate): string[] {
  const findings = describeFindings(proof.findings ?? [], MAX_GATE_FINDINGS);
  return [
    `Boundary: ${boundary}`,
    `Evidence: ${describeProof(proof)}`,
    ...findings.map((it) => `Held: ${it}`),
  ];
}

function gapLine({ id, item, paths, verify, blocking, blockedOn, tried }: Gap): string {
  const pointer = blockedOn?.startsWith("B-") ? `findings#${blockedOn}` : blockedOn;
  const marks = [blocking && "blocking", tried && "tried", pointer && `blocked-on: ${pointer}`];
  return [`${id}: ${item}`, paths.join(", "), `\`${verify}\``, ...marks]
    .filter(Boolean)
    .join(" | ");
}

export function ledgerText(state: LoopState): string {
  const { ledger, params, halt, rounds } = state;
  const { rows, milestones } = params.definition;
  const { since, gate, red, sweep, watermark } = ledger;
  const converge = mustConverge(state) ? "due" : "not due";
  const gateState = ledger.status === "closed" ? "passed" : gate ? "pending-audit" : "open";
  const header = [
    `Status: ${ledger.status}${halt ? `, halted (${halt.reason.code})` : ""}`,
    `Milestone: ${milestones[ledger.milestone]} (${ledger.milestone + 1} of ${milestones.length})`,
    `Milestone gate: ${gateState}`,
    `Next round: ${ledger.round}`,
    `Last directive folded: ${watermark > 0 ? numbered("D", watermark) : "none"}`,
    `Convergence: ${converge}; ${count(since.rounds, "round")} and ${since.net} net lines since the last`,
    ...(ledger.passed.length > 0 ? [`Passed: ${ledger.passed.join(", ")}`] : []),
    ...(ledger.permits.length > 0 ? [`Allowed by the owner: ${ledger.permits.join(", ")}`] : []),
    ...(ledger.stopped ? [`Stopped: ${ledger.stopped}`] : []),
  ];
  const scoreboard = rows.map(({ name, verify, milestone }) => {
    const score = own(ledger.rows, name);
    const evidence = score ? `${score.evidence} on tree ${shortSha(score.tree)}` : "not measured";
    return `${name} (${milestones[milestone]}): ${score?.closed ? "closed" : "open"} | \`${verify}\` ${evidence}`;
  });
  const swept = sweep
    ? [`${count(sweep.finds, "find")}; dry sweeps: ${sweep.dry}`, ...sweep.sample]
    : [];
  return page(
    `# Ledger: ${params.title}`,
    bullets(header),
    section("Current slice", bullets(ledger.slice ? sliceLines(ledger.slice) : [])),
    section("Goal rows", bullets(scoreboard)),
    section("Pending promotion", bullets(gate ? gateLines(gate) : [])),
    section(
      "Last red result",
      red ? `${red.what}\n${red.lines.replace(/^/gm, "    ")}`.trimEnd() : "",
    ),
    section("Last sweep", bullets(swept)),
    section("Notes", bullets(ledger.notes)),
    section("Owner-blocked", bullets(ledger.cards.map(({ id, question }) => `${id}: ${question}`))),
    section(
      "Research",
      bullets(ledger.pointers.map((it) => `blocked-on: findings#${it.brief} | ${it.question}`)),
    ),
    section("Decisions", bullets(ledger.decisions)),
    section("Gaps", bullets(ledger.gaps.map(gapLine))),
    section("Round log", bullets(rounds.slice(-BOUNDS.rounds).map(roundLine))),
  );
}

export function directiveText(directive: Directive): string {
  return `### ${directiveId(directive)} ${directive.kind}\n${bullets(directiveLines(directive))}`;
}

export function directiveLines(it: Directive): string[] {
  switch (it.kind) {
    case "accept":
      return [`Boundary: ${it.boundary}`, `Reason: ${it.reason}`];
    case "stop":
      return [`Stop: ${it.action}`, `Until: ${it.until}`];
    case "brief":
      return [`Question: ${it.question ?? "(none)"}`, `Constraints: ${it.constraints ?? "(none)"}`];
    default:
      return [
        ...sliceLines({ ...it, item: it.action }),
        `Reason: ${it.reason}`,
        ...(it.supersedes ? [`Supersedes: ${it.supersedes}`] : []),
      ];
  }
}

export function directivesText(state: LoopState): string {
  const { live, deferred, standing } = state.directives;
  const open = unfolded(state);
  const queue = live.map((it) =>
    open.includes(it) ? directiveText(it) : `### ${directiveId(it)} ${it.kind} (folded)`,
  );
  const waiting = deferred.map((it) => `${directiveId(it)} ${it.kind} | ${directiveLines(it)[0]}`);
  return page(
    "# Directives",
    `Last audited round: ${standingOf(state, SUPERVISOR).seen?.round || "none"}`,
    section("STANDING", bullets(standing.map(({ id, text }) => `${id}: ${text}`))),
    section("Queue", queue.join("\n\n")),
    section("Deferred until there is room", bullets(waiting)),
  );
}
