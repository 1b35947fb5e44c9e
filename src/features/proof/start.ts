import { isAncestor } from "../../adapters/git/ancestry.ts";
import { Git, runRef } from "../../adapters/git/git.ts";
import { type Location, requireRepository } from "../../adapters/git/repository.ts";
import type { App } from "../../app/app.ts";
import { loadApprovedConfig, loadConfig } from "../../app/config/load.ts";
import { checkoutSetupOf, newId, newSite, requireBase } from "../../app/site.ts";
import { resolveToolchain } from "../../app/toolchain/resolve.ts";
import { InputError } from "../../kernel/errors.ts";
import { shortSha } from "../../kernel/text.ts";
import { baseRemote, type ForgeAddress } from "../../steps/forge.ts";
import { fetchBase } from "./ci/history.ts";
import type { Job } from "./ci/job.ts";
import { type ProofParams, proofMachine } from "./machine/machine.ts";

export interface ProofRequest {
  readonly base?: string | undefined;
  readonly check?: string | undefined;
  readonly setup?: string | undefined;
}

interface Started {
  readonly id: string;
  readonly params: ProofParams;
}

/** The check and the config are those of the user's checkout, whatever the branch says. */
export async function startProof(
  app: App,
  branch: string | undefined,
  asked: ProofRequest,
  job: Job | null,
): Promise<Started> {
  const location = await requireRepository(app.cwd, app.env);
  const git = Git.at(location.root, app.env);
  const base = job && branch === undefined ? await fetchBase(git, job, asked.base) : null;
  const request = { ...asked, base: base ?? asked.base, isInCi: job !== null };
  await requireBase(git, request.base);
  const commit = await commitNamed(git, branch ?? "HEAD");
  const name =
    branch ?? (await git.ask(["symbolic-ref", "--quiet", "--short", "HEAD"])) ?? shortSha(commit);
  const started = await start(app, location, { title: `Proof of ${name}`, commit }, request);
  // The branch may move or go while the proof waits to be resumed.
  await git.run(["update-ref", runRef(started.id, "subject"), commit]);
  return started;
}

export async function hasUncommittedEdits({ cwd, env }: App): Promise<boolean> {
  const { root } = await requireRepository(cwd, env);
  return (await Git.at(root, env).run(["status", "--porcelain"])) !== "";
}

/** A commit that its base holds already has no edits, so a proof of it only runs the check. */
export async function isInBase(
  { env }: App,
  { site }: ProofParams,
  { commit, base }: { commit: string; base: string },
): Promise<boolean> {
  return isAncestor(Git.of(site.repo, env), commit, base);
}

export async function startRehearsal(
  app: App,
  location: Location,
  forge: ForgeAddress,
): Promise<string> {
  const subject = { title: "Rehearsal", commit: null, ...baseRemote(forge) };
  return (await start(app, location, subject, {})).id;
}

async function start(
  app: App,
  location: Location,
  subject: Pick<ProofParams, "title" | "commit" | "remote">,
  request: ProofRequest & { readonly isInCi?: boolean },
): Promise<Started> {
  // In CI the config is the pull request's own, and nobody is there to approve what it asks for.
  const config = await (request.isInCi ? loadApprovedConfig : loadConfig)(app.env, location.root);
  const { checks, setup } = resolveToolchain(location, config, request);
  const id = newId();
  const furnishing = { ...checkoutSetupOf(location, config), setup };
  const site = { ...newSite(app.home, location, { id, title: subject.title }), furnishing };
  const params: ProofParams = { ...subject, site, checks, base: request.base ?? null };
  await app.engine.start({ id, kind: proofMachine.kind, params });
  return { id, params };
}

async function commitNamed(git: Git, name: string): Promise<string> {
  const remotes = (await git.run(["remote"])).split("\n").filter(Boolean);
  for (const revision of [name, ...remotes.map((remote) => `refs/remotes/${remote}/${name}`)]) {
    const commit = await git.commitOf(revision);
    if (commit) return commit;
  }
  const message = `${name} is no branch, tag or commit here. Fetch it first; \`git branch --all\` lists the branches.`;
  throw new InputError("unknown_branch", message);
}
