import { lesserChecks } from "../../../app/toolchain/resolve.ts";
import type { Invocation } from "../../../cli/invocation.ts";
import { shellWord } from "../../../kernel/text.ts";

/** Where a repository has no tests, offers what else it has before a token is spent. Gives the choice. */
export async function offerCheck(invocation: Invocation): Promise<string | undefined> {
  const offers = await lesserChecks(invocation);
  if (offers.length === 0) return undefined;
  const lead = "This repository has no tests that Drover can find.";
  if (invocation.interactive)
    return (await import("../../../cli/ask.ts")).chooseCheck(lead, offers);
  const style = invocation.progressStyle;
  const flags = offers.map((command) => `\`--check ${shellWord(command)}\``).join(" or ");
  invocation.tell(
    style.hanging(
      `${style.yellow("!")} `,
      `${lead} ${flags} would check the change at least that far.`,
    ),
  );
  return undefined;
}
