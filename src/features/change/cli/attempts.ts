import { command, field } from "../../../cli/render/fields.ts";
import type { Style } from "../../../cli/render/style.ts";
import { shortSha } from "../../../kernel/text.ts";
import { authorOf, describeAttempt } from "../machine/attempts/ranking.ts";
import type { AttemptsFacts } from "../machine/attempts/state.ts";

/** Why the winner won, and how to see each of the others. `cd` leads a command that needs the repository. */
export function attemptLines(style: Style, { choice, all }: AttemptsFacts, cd: string): string[] {
  return [
    ...(choice ? field(style, "chosen", choice.why) : []),
    ...all.flatMap((it) => [
      ...field(style, `attempt ${it.number}`, `${authorOf(it)}: ${describeAttempt(it)}`),
      ...(it.ref && it.number !== choice?.winner
        ? [command(style, "", `${cd}git diff ${shortSha(it.base)} ${it.ref}`)]
        : []),
    ]),
  ];
}
