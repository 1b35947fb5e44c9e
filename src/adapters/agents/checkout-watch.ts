import { lstatSync } from "node:fs";
import { join } from "node:path";
import type { EffectContext } from "../../kernel/effect.ts";
import { some } from "../../kernel/text.ts";
import type { Git } from "../git/git.ts";

/** For a turn that cannot be kept from the user's checkout: names the files that changed there meanwhile. */
export async function watchingCheckout<T>(
  git: Git,
  context: Pick<EffectContext, "note">,
  turn: () => Promise<T>,
): Promise<T> {
  const before = await dirtyFiles(git);
  const result = await turn();
  const after = await dirtyFiles(git);
  const changed = [...new Set([...before.keys(), ...after.keys()])].filter(
    (path) => before.get(path) !== after.get(path),
  );
  const message = `${some(changed, 20)} changed in your own checkout while the agent worked. If that was not you, it was the agent. Those edits are no part of this run: see \`git status\` in ${git.cwd}.`;
  if (changed.length > 0) await context.note({ code: "checkout_edited", message });
  return result;
}

/** When each was last changed. An ignored folder counts as one. */
async function dirtyFiles(git: Git): Promise<Map<string, number>> {
  const flags = [
    "--porcelain",
    "--no-renames",
    "--untracked-files=all",
    "--ignored=matching",
    "-z",
  ];
  const entries = ((await git.ask(["status", ...flags])) ?? "").split("\0").filter(Boolean);
  const changedAt = (path: string): number =>
    path.endsWith("/")
      ? 0
      : (lstatSync(join(git.cwd, path), { throwIfNoEntry: false })?.ctimeMs ?? 0);
  return new Map(entries.map((entry) => [entry.slice(3), changedAt(entry.slice(3))]));
}
