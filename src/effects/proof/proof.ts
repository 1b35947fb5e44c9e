import { statfs } from "node:fs/promises";
import type { EffectContext, PerformerOf } from "../../kernel/effect.ts";
import { shellWord, some } from "../../kernel/text.ts";
import type { Check, ProofFailure, prove } from "../../steps/proof.ts";
import type { ShellCommand } from "../../steps/workspace.ts";
import type { World } from "../files/world.ts";
import { ignored, outermost, untracked } from "../git/capture.ts";
import { Git } from "../git/git.ts";
import { type Finished, runShell, throwIfDiskFull } from "../process/command.ts";
import { withoutTokens } from "../process/environment.ts";
import { lastLines } from "../process/output.ts";
import { Checkout, removeBeside } from "../workspace/checkout.ts";

const MAX_LITTER = 200;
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
      const touched =
        base === null
          ? null
          : await git.list(["diff-tree", "-r", "--name-only", "-z", base, commit]);
      const due = checks.filter(
        (check) => !check.onlyIfTouched || (touched?.some((path) => covers(check, path)) ?? true),
      );
      const uncovered = (touched ?? []).filter((path) => !due.some((check) => covers(check, path)));
      if (checks.length > 0 && uncovered.length > 0) {
        const message = `No check runs in a folder that holds ${some(uncovered)}. \`checks\` in the config can name one.`;
        await context.note({ code: "paths_unchecked", message });
      }
      if (due.length === 0)
        return { ...subject, verdict: "unchecked", ran: [], failure: null, litter: [] };

      // An owner that was replaced may yet wake and remove its checkout, so each has its own.
      await removeBeside(world, site, context, /^proof-/);
      const checkout = new Checkout(world, site, context.run, `proof-${process.pid}`);
      try {
        await checkout.create(commit, context);
        const failed = await firstFailure(
          world,
          checkout,
          { due, passEnv: site.furnishing.passEnv },
          context,
        );
        const failure = failed && (await record(world, describe(failed.command), failed.finished));
        const litter = base === null ? await litterIn(checkout) : [];
        return {
          ...subject,
          verdict: failure ? "failed" : "proven",
          ran: due.map(describe),
          failure,
          litter,
        };
      } finally {
        await checkout.remove(context);
      }
    },
  };
}

function covers({ dir }: Check, path: string): boolean {
  return dir === "" || path.startsWith(`${dir}/`);
}

function describe({ command, dir }: ShellCommand): string {
  return dir === "" ? command : `cd ${shellWord(dir)} && ${command}`;
}

async function litterIn({ git }: Checkout): Promise<string[]> {
  const left = [...(await untracked(git)).map(outermost), ...(await ignored(git))];
  return [...new Set(left)].slice(0, MAX_LITTER);
}

/** Set-up counts too: a change that breaks the lockfile has not passed. */
async function firstFailure(
  world: World,
  checkout: Checkout,
  { due, passEnv }: { due: readonly Check[]; passEnv: readonly string[] },
  context: EffectContext,
): ReturnType<Checkout["furnish"]> {
  const setup = await checkout.furnish(context);
  if (setup) return setup;
  // `CI` keeps test runners out of their watch modes.
  const env = { CI: "true", ...withoutTokens(world.env, passEnv), DROVER_RUN: context.run };
  for (const command of due) {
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
  const { code, cut, how, output } = finished;
  return {
    command,
    how,
    couldNotStart: cut === "timeout" || code === 126 || code === 127 || CANNOT_START.test(output),
    lastLines: lastLines(output),
    output: await world.blobs.put(output),
  };
}
