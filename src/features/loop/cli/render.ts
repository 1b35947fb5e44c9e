import { command, field, fields, heading } from "../../../cli/render/fields.ts";
import type { Style } from "../../../cli/render/style.ts";
import { checkField, describeAgent, termFields } from "../../../cli/render/terms.ts";
import { joined } from "../../../cli/render/words.ts";
import { count, shortSha } from "../../../kernel/text.ts";
import { describeDraft } from "../../../steps/forge.ts";
import type { LoopFacts } from "../machine/outline.ts";
import type { LoopParams } from "../machine/state.ts";

/** What a new loop will use, said before anything is spent. */
export function loopOpening(style: Style, id: string, params: LoopParams): string[] {
  const { agents, sandboxGaps, sandboxFallback, definition, checks } = params;
  return [
    ...heading(style, { id, title: params.title }),
    ...fields(
      style,
      "agents",
      Object.entries(agents).map(
        ([node, agent]) => `${node}: ${describeAgent(agent, sandboxGaps, sandboxFallback)}`,
      ),
    ),
    ...termFields(style, Object.values(agents)),
    ...fields(
      style,
      "goal",
      definition.rows.map(({ name, verify }) => `${name}: ${verify}`),
    ),
    ...(checks.length > 0 ? checkField(style, checks) : []),
    ...(params.shipping.forge.kind === "local"
      ? []
      : field(style, "pr", describeDraft(params.shipping.forge))),
    ...field(
      style,
      "rounds",
      `at most ${definition.limits.rounds}${params.cold ? ", each in a new conversation" : ""}`,
    ),
    "",
  ];
}

export function describeLoop({ rounds, rows, milestone, gate }: LoopFacts): string {
  const closed = rows.filter((row) => row.closed).length;
  return joined([
    count(rounds, "round"),
    `${closed} of ${count(rows.length, "row")} closed`,
    `${milestone}: gate ${gate}`,
  ]);
}

/** Only audited work goes on the branch, so a loop that stops short says where its rounds are. */
export function closedRounds(style: Style, { base, closed }: LoopFacts, cd: string): string[] {
  if (!base || !closed) return [];
  const [from, to] = [base.commit, closed].map(shortSha);
  return [
    ...field(style, "rounds", `Those that closed are in ${to}, on no branch, with no final audit.`),
    command(style, "look", `${cd}git diff ${from} ${to}`),
    command(style, "take", `${cd}git merge --squash ${to}`),
  ];
}
