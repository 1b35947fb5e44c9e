import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import type { EffectContext } from "../../kernel/effect.ts";
import { hashOf } from "../files/store.ts";
import { Git, repositoryLock } from "../git/git.ts";
import { CommitStore, type HandoverServices, setRefs } from "./commit-store.ts";
import type { Manifest, Origin } from "./manifest.ts";

interface Source {
  readonly run: string;
  readonly origin: Origin;
  readonly manifest: Manifest;
}

/** Lends the bare repository in which this machine keeps the objects of all runs of one repository. */
export async function withCache(
  { world: { env, cacheDir } }: HandoverServices,
  origin: Origin,
  context: Pick<EffectContext, "exclusively">,
  work: (cache: Git) => Promise<void>,
): Promise<void> {
  const name = hashOf(origin.remote?.url ?? `${origin.host} ${origin.repo?.gitDir}`).slice(0, 16);
  const gitDir = join(cacheDir, "repositories", name);
  await mkdir(gitDir, { recursive: true });
  const cache = Git.at(gitDir, env).with({ GIT_DIR: gitDir });
  await context.exclusively(repositoryLock({ gitDir }), async () => {
    if (!existsSync(join(gitDir, "refs", "drover"))) await cache.run(["init", "--quiet", "--bare"]);
    await work(cache);
  });
}

/**
 * Makes a run's own copy of the person's repository, so that its handlers find what they would on
 * that person's machine. Its objects are hard links into one cache for each repository.
 */
export async function makeCopy(
  services: HandoverServices,
  root: string,
  { run, origin, manifest }: Source,
  context: Pick<EffectContext, "exclusively">,
): Promise<void> {
  const { env, cacheDir } = services.world;
  await withCache(services, origin, context, async (cache) => {
    if (manifest.tip) await new CommitStore(services, run, origin).get(cache, manifest.tip);
    await Git.at(cacheDir, env).run(["clone", "--quiet", "--no-checkout", "--", cache.cwd, root]);
  });
  const git = Git.at(root, env);
  await git.run(["remote", "remove", await git.run(["remote"])]);
  for (const [key, value] of Object.entries(origin.settings))
    await git.run(["config", "--", key, value]);
  await setRefs(git, manifest.refs);
  const { head } = origin;
  if (!head) return;
  await git.run(
    head.startsWith("refs/")
      ? ["symbolic-ref", "HEAD", head]
      : ["update-ref", "--no-deref", "HEAD", head],
  );
  await git.run(["reset", "--quiet", "--hard"]);
}

/** Brings back a repository that a run made for itself. */
export async function remakeOwn(
  services: HandoverServices,
  root: string,
  { run, origin, manifest }: Source,
): Promise<void> {
  if (!manifest.tip) return;
  await mkdir(root, { recursive: true });
  const git = Git.at(root, services.world.env);
  await git.run(["init", "--quiet", "--template=", "--initial-branch=unused"]);
  await new CommitStore(services, run, origin).get(git, manifest.tip);
  await setRefs(git, manifest.refs);
}
