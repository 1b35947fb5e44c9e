import { count } from "../../kernel/text.ts";
import type { LoopFacts } from "../../machines/loop/outline.ts";
import type { LoopParams } from "../../machines/loop/state.ts";
import { field, heading } from "./fields.ts";
import type { Style } from "./style.ts";
import { checkField, describeAgent, termFields } from "./terms.ts";
import { joined } from "./words.ts";

/** What a new loop will use, said before anything is spent. */
export function loopOpening(style: Style, id: string, params: LoopParams): string[] {
  const { agents, sandboxGaps, sandboxFallback, definition, checks } = params;
  return [
    ...heading(style, { id, title: params.title }),
    ...Object.entries(agents).flatMap(([node, agent]) => field(style, node, describeAgent(agent, sandboxGaps, sandboxFallback))),
    ...termFields(style, Object.values(agents)),
    ...definition.rows.flatMap(({ name, verify }, at) => field(style, at === 0 ? "goal" : "", `${name}: ${verify}`)),
    ...(checks.length > 0 ? checkField(style, checks) : []),
    ...field(style, "rounds", `at most ${definition.limits.rounds}${params.cold ? ", each in a new conversation" : ""}`),
    "",
  ];
}

export function describeLoop({ rounds, rows, milestone, gate }: LoopFacts): string {
  const closed = rows.filter((row) => row.closed).length;
  return joined([count(rounds, "round"), `${closed} of ${count(rows.length, "row")} closed`, `${milestone}: gate ${gate}`]);
}
