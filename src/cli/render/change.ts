import type { RunView } from "../../app/views/run.ts";
import type { ChangeParams } from "../../machines/change/state.ts";
import type { Publication } from "../../steps/ship.ts";
import { command, field, heading, spent } from "./fields.ts";
import { proofDetails } from "./proof.ts";
import type { Style } from "./style.ts";
import { checkField, describeAgent, termFields } from "./terms.ts";

/** What a new change will use, said before anything is spent. */
export function opening(style: Style, id: string, params: ChangeParams): string[] {
  const { agents, settings, sandboxGaps } = params;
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
  const { change } = run;
  return [
    ...(change?.proof ? proofDetails(style, change.proof) : []),
    ...field(style, "branch", `${run.branch}, one commit on ${change?.base?.name}`),
    ...field(style, "diff", shipped.stat),
    ...(change?.findings ?? []).flatMap((it, index) =>
      field(style, index === 0 ? "consider" : "", it),
    ),
    ...field(style, "spent", spent(run.usage)),
    command(style, "look", cd + shipped.look),
    command(style, "merge", cd + shipped.merge),
  ];
}
