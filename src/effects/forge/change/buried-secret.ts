import type { Reason } from "../../../kernel/errors.ts";
import { shortSha } from "../../../kernel/text.ts";
import type { Offer } from "../../../steps/ship.ts";
import { secretIn } from "../../files/secrets.ts";
import type { World } from "../../files/world.ts";
import type { Git } from "../../git/git.ts";
import { addedLines, BARE_PATCH } from "../../git/patch.ts";

/**
 * A proof reads only where the code ends up, but a push publishes every commit on the way. This
 * finds a credential that one of those adds and a later one takes out. `tip` is the forge's.
 */
export async function buriedSecret(
  { secrets }: World,
  git: Git,
  { workspace: { base }, commit, branch }: Offer,
  { tip, run }: { tip: string | null; run: string },
): Promise<Reason | null> {
  const published = [base.commit, ...(tip ? [tip] : [])];
  const earlier = await git.run(["rev-list", "--no-merges", `${commit}^@`, "--not", ...published]);
  if (earlier === "") return null;
  const kept = new Set(addedLines(await git.run(["diff", ...BARE_PATCH, base.commit, commit])));
  for (const each of earlier.split("\n")) {
    const lines = addedLines(await git.run(["diff-tree", "--patch", ...BARE_PATCH, each]));
    if (!lines.some((line) => !kept.has(line) && (secrets.appearIn(line) || secretIn(line))))
      continue;
    const message = `Nothing was pushed: ${shortSha(each)} adds what looks like a credential, and taking it out later leaves it in the history. Run \`drover change reject ${run}\`, rewrite ${branch} without it, and adopt that. If it is no secret, push that commit yourself and resume.`;
    return { code: "secret_in_history", message };
  }
  return null;
}
