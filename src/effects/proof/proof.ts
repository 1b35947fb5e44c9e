import { statfs } from "node:fs/promises";
import type { EffectContext, PerformerOf } from "../../kernel/effect.ts";
import type { Check, ProofFailure, prove } from "../../steps/proof.ts";
import type { World } from "../files/world.ts";
import { Git } from "../git/git.ts";
import { type Finished, runShell, throwIfDiskFull } from "../process/command.ts";
import { withoutTokens } from "../process/environment.ts";
import { lastLines } from "../process/output.ts";
import { Checkout } from "../workspace/checkout.ts";

const LOW_DISK_BYTES = 256 * 1024 * 1024;

/** How runners say that there was nothing for them to run. A shell says it with 126 or 127. */
const CANNOT_START =
  /Missing script|ERR_PNPM_NO_SCRIPT|Command ".+" not found|Couldn't find a script|Could not read package\.json|No module named '?pytest|can't open file|^sh: \d+: (cannot|Can't) open |No rule to make target|could not find `Cargo\.toml`|go\.mod file not found|^make(\[\d+\])?: .*(No such file or directory|Error 127)$|^Error: Cannot find module '\/.*'$(?!\nRequire stack)/m;

/** Checks are safe to run again, so there is nothing to recover. */
export function proofPerformer(world: World): PerformerOf<typeof prove> {
  return {
    async perform({ site, checks, commit, base }, context) {
      const git = Git.at(site.repo.root, world.env, context.run);
      const subject = { commit, tree: await git.treeOf(commit) };
      const due = await dueChecks(git, checks, { base, commit });
      if (due.length === 0) return { ...subject, verdict: "unchecked", ran: [], failure: null };

      const checkout = new Checkout(world, site, context.run, "proof");
      try {
        await checkout.create(commit, context);
        const failed = await firstFailure(world, checkout, due, context);
        const failure = failed && (await record(world, failed.command.command, failed.finished));
        const ran = due.map(({ command }) => command);
        return { ...subject, verdict: failure ? "failed" : "proven", ran, failure };
      } finally {
        await checkout.remove(context);
      }
    },
  };
}

async function dueChecks(
  git: Git,
  checks: readonly Check[],
  { base, commit }: { base: string | null; commit: string },
): Promise<readonly Check[]> {
  if (base === null || !checks.some(({ onlyIfTouched }) => onlyIfTouched)) return checks;
  const touched = await git.list(["diff-tree", "-r", "--name-only", "-z", base, commit]);
  const isTouched = (dir: string): boolean =>
    dir === "" || touched.some((path) => path.startsWith(`${dir}/`));
  return checks.filter(({ onlyIfTouched, dir }) => !onlyIfTouched || isTouched(dir));
}

/** Set-up counts too: a change that breaks the lockfile has not passed. */
async function firstFailure(
  world: World,
  checkout: Checkout,
  checks: readonly Check[],
  context: EffectContext,
): ReturnType<Checkout["furnish"]> {
  const setup = await checkout.furnish(context);
  if (setup) return setup;
  // `CI` keeps test runners out of their watch modes.
  const env = { CI: "true", ...withoutTokens(world.env), DROVER_RUN: context.run };
  for (const command of checks) {
    const finished = await runShell(context, command, {
      cwd: checkout.path,
      env,
      namespaced: true,
    });
    if (finished.ok) continue;
    // A test may well print such words, so they count only if the disk agrees.
    const { bavail, bsize } = await statfs(checkout.path);
    if (bavail * bsize < LOW_DISK_BYTES) throwIfDiskFull(finished.output);
    return { command, finished };
  }
  return null;
}

async function record(world: World, command: string, finished: Finished): Promise<ProofFailure> {
  const { code, how, output } = finished;
  return {
    command,
    how,
    couldNotStart: code === 126 || code === 127 || CANNOT_START.test(output),
    lastLines: lastLines(output),
    output: await world.blobs.put(output),
  };
}
