import { join } from "node:path";
import { readText } from "../../../../adapters/files/durable.ts";
import type { World } from "../../../../adapters/files/world.ts";
import { isAncestor } from "../../../../adapters/git/ancestry.ts";
import type { Git } from "../../../../adapters/git/git.ts";
import { envFilesIn } from "../../../../adapters/proof/env-files.ts";
import { findLeaks, type Leak } from "../../../../adapters/proof/leaks.ts";
import type { EffectContext } from "../../../../kernel/effect.ts";
import { shortSha } from "../../../../kernel/text.ts";
import type { BlobHash } from "../../../../steps/context/prompt.ts";
import type { SecretStop } from "../../../../steps/ship.ts";

const MAX_SHOWN = 5;

export interface Outgoing {
  readonly commit: string;
  /** What the change began from. */
  readonly base: string;
  /** Arguments of `git rev-list` for the history that it is to join. */
  readonly joins: readonly string[];
  /** Its branch's tip on a hosted forge. */
  readonly pushed: string | null;
  /** A merge lands even the commits that the forge has already. */
  readonly lands: boolean;
  readonly allowed: readonly BlobHash[];
}

/** The one gate before a push or a merge. `git` is in the user's checkout. Null lets it pass. */
export async function secretGate(
  world: World,
  git: Git,
  { commit, base, joins, pushed, lands, allowed }: Outgoing,
  context: EffectContext,
): Promise<SecretStop | null> {
  // An agent may have read these where they lie.
  for (const file of await envFilesIn(git)) {
    const text = await readText(join(git.cwd, file)).catch(() => null);
    world.secrets.learnFile(text ?? "");
  }
  const found = await findLeaks(git, world.secrets, commit, joins);
  if (found.length === 0) return null;

  const lists = await Promise.all(allowed.map((hash) => world.blobs.get(hash)));
  const accepted = new Set(lists.flatMap((list) => list.split("\n")));
  const since = async (start: string): Promise<Set<string>> =>
    new Set((await git.run(["rev-list", commit, "--not", start, "--"])).split("\n"));
  const [own, unpushed] = [await since(base), await since(pushed ?? base)];
  const isOnForge = (it: Leak): boolean => pushed !== null && !unpushed.has(it.commit);
  const leaks = found.filter(
    (it) => !accepted.has(it.id) && (lands || it.remains || !isOnForge(it)),
  );
  if (leaks.length === 0) return null;

  // Each is told where it first appears.
  const firsts = [...new Map(leaks.toReversed().map((it) => [it.id, it])).values()].reverse();
  const lines = firsts.map(describeLeak);
  if (lines.length > MAX_SHOWN) for (const line of lines) context.say(`${line}\n`, "output");
  const more = `And ${lines.length - MAX_SHOWN} more, which the run's log lists.`;
  const builds =
    pushed && (await isAncestor(git, base, pushed)) && (await isAncestor(git, pushed, commit));
  function place(): SecretStop["place"] {
    if (firsts.some((it) => !own.has(it.commit))) return "base";
    if (leaks.some((it) => it.remains)) return "code";
    return firsts.some(isOnForge) ? "forge" : "history";
  }
  return {
    commit,
    found: [...lines.slice(0, MAX_SHOWN), ...(lines.length > MAX_SHOWN ? [more] : [])],
    place: place(),
    ids: await world.blobs.put(firsts.map(({ id }) => id).join("\n")),
    keeps: builds ? { commit: pushed, tree: await git.treeOf(pushed) } : null,
  };
}

function describeLeak({ kind, commit, file, line }: Leak): string {
  if (file === null) return `The message of ${shortSha(commit)} has what looks like ${kind}.`;
  return `${file}${line === null ? "" : `:${line}`}: ${shortSha(commit)} adds what looks like ${kind}.`;
}
