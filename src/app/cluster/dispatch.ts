import { hostname } from "node:os";
import { isAbsolute, resolve } from "node:path";
import { Git, runRef } from "../../adapters/git/git.ts";
import {
  CommitStore,
  type HandoverServices,
  refsOf,
} from "../../adapters/handover/commit-store.ts";
import {
  EMPTY,
  type Manifest,
  type Origin,
  putManifest,
} from "../../adapters/handover/manifest.ts";
import { Mirror } from "../../adapters/handover/mirror.ts";
import { baseHandler } from "../../adapters/workspace/base.ts";
import type { Reason } from "../../kernel/errors.ts";
import { some } from "../../kernel/text.ts";
import type { Handover } from "../../runtime/cluster/contract.ts";
import type { Base, Repository, Site } from "../../steps/workspace.ts";
import type { App } from "../app.ts";
import { loadConfig } from "../config/load.ts";
import { knownKind } from "../kinds.ts";
import { chooseShipping, hostedForge, outsideRun } from "../shipping.ts";

const WITHHELD = ["local_only", "no_consent", "forge_token_missing"];

/** What the params of every machine that works in a repository have in common. */
interface Sited {
  readonly site?: (Omit<Site, "furnishing"> & Partial<Site>) | null;
  readonly furnishing?: Site["furnishing"];
  readonly base?: { readonly ref: string | null; readonly includeDirty: boolean };
  readonly notes?: readonly Reason[];
  /** A change that was adopted, and a workflow that was forked, come with commits of their own. */
  readonly adoption?: { readonly base: Base } | null;
  readonly from?: { readonly base: Base };
}

type Sent = { readonly origin: Origin } & Partial<Pick<Manifest, "refs" | "tip">>;

/** Sends what a worker needs to begin a run: its documents, and the commits that it starts from. */
export async function dispatch(
  app: App,
  services: HandoverServices,
  { id, kind, params }: { id: string; kind: string; params: unknown },
): Promise<{ origin: Origin; handover: Handover }> {
  const sited = (params ?? {}) as Sited;
  const { site } = sited;
  const isOwn = knownKind(app, { kind })?.ownsRepository ?? false;
  const bare: Origin = {
    ...{ home: app.home.dir, host: hostname(), isOwn, isAtHand: services.store.isFolder },
    ...{ repo: site?.repo ?? null, branch: site?.branch ?? null },
    ...{ settings: {}, head: null, remote: null, base: null },
  };
  const send = async ({ origin, ...commits }: Sent): ReturnType<typeof dispatch> => {
    const files = await new Mirror(services, id).begin();
    const manifest = await putManifest(services.store, { ...EMPTY, ...commits, files });
    return { origin, handover: { tenure: 0, serial: 0, manifest } };
  };
  if (!site || isOwn) return send({ origin: bare });
  return withoutRefsOnFailure(Git.of(site.repo, app.env), id, async () =>
    send(await sendCommits(app, services, { id, kind, sited, repo: site.repo, bare })),
  );
}

/** A run that is not sent never exists, so nothing would later clean up the refs that sending it made. */
async function withoutRefsOnFailure<T>(git: Git, run: string, work: () => Promise<T>): Promise<T> {
  const list = async (): Promise<string[]> =>
    (await git.run(["for-each-ref", "--format=%(refname)", runRef(run, "")])).split("\n");
  const before = await list();
  try {
    return await work();
  } catch (error) {
    const made = (await list()).filter((ref) => ref !== "" && !before.includes(ref));
    await git.attempt(["update-ref", "--stdin"], made.map((ref) => `delete ${ref}\n`).join(""));
    throw error;
  }
}

async function sendCommits(
  app: App,
  services: HandoverServices,
  run: { id: string; kind: string; sited: Sited; repo: Repository; bare: Origin },
): Promise<Sent> {
  const { id, sited, repo } = run;
  const git = Git.of(repo, app.env);
  const notes: Reason[] = [];
  const given = sited.adoption ?? sited.from;
  const base =
    given?.base ??
    (await baseHandler(app.world).perform(
      { repo, ref: null, includeDirty: false, ...sited.base },
      outsideRun(app, id, (note) => notes.push(note)),
    ));
  notes.push(...(await leftBehind(git, sited)));

  const refs = await refsOf(git, [runRef(id, "")]);
  for (const named of new Set(JSON.stringify(given ?? null).match(/\b[\da-f]{40}\b/g)))
    if ((await git.commitOf(named)) === named) refs[runRef(id, `given-${named}`)] = named;
  const branch = base.branch && `refs/heads/${base.branch}`;
  const isCurrent = branch !== null && (await git.ask(["symbolic-ref", "-q", "HEAD"])) === branch;
  if (branch && (isCurrent || base.name === base.branch)) refs[branch] = base.commit;

  const settings = await settingsOf(git);
  const origin: Origin = {
    ...run.bare,
    settings,
    head: isCurrent ? branch : base.commit,
    remote: await remoteFor(app, run, settings),
    base: { value: base, notes },
  };
  const tip = await new CommitStore(services, id, origin).put(git, null, Object.values(refs), 0);
  return { origin, refs, tip };
}

/** These are stored in Temporal, so an address loses any password that it has. */
async function settingsOf(git: Git): Promise<Record<string, string>> {
  const pattern = "^(remote\\..*\\.(push)?url|user\\.(name|email))$";
  const listed = (await git.ask(["config", "-z", "--get-regexp", pattern])) ?? "";
  const entries = listed.split("\0").flatMap((entry) => {
    const [key = "", value] = entry.split("\n");
    if (!value) return [];
    if (!key.startsWith("remote.")) return [[key, value]];
    const isPath = !isAbsolute(value) && !/^[^/]+:/.test(value);
    const url = isPath ? resolve(git.cwd, value) : value.replace(/^(https?:\/\/)[^/]*@/, "$1");
    const name = key.slice("remote.".length, key.lastIndexOf("."));
    return [
      [key, url],
      [`remote.${name}.fetch`, `+refs/heads/*:refs/remotes/${name}/*`],
    ];
  });
  return Object.fromEntries(entries);
}

/**
 * A run that may push no branch to its forge pushes nothing else there either. Nobody is ever asked
 * about a server that is no known forge, so that takes permission in the person's own config.
 */
async function remoteFor(
  app: App,
  { kind, sited, repo }: { kind: string; sited: Sited; repo: Repository },
  settings: Origin["settings"],
): Promise<Origin["remote"]> {
  const config = await loadConfig(app.env, repo.root);
  if (config.forge.push === false || config.forge.kind === "local") return null;
  const isWithheld = knownKind(app, { kind })?.skipsPushConsent
    ? (await chooseShipping(app, repo, config, {})).withheld
    : sited.notes?.some(({ code }) => WITHHELD.includes(code));
  if (isWithheld) return null;
  const forge = await hostedForge(app, repo, config);
  const first = Object.keys(settings).find((key) => /^remote\..*\.url$/.test(key));
  const usual = `remote.${forge?.fork?.remote ?? "origin"}.url`;
  const key = usual in settings ? usual : (first ?? "");
  const { [key]: url, [key.replace(/url$/, "pushurl")]: pushUrl = url } = settings;
  if (!url || pushUrl !== url) return null;
  const mayPush = forge || isAbsolute(url) || (await loadConfig(app.env, null)).forge.push;
  return mayPush ? { url, forge } : null;
}

async function leftBehind(git: Git, { site, furnishing }: Sited): Promise<Reason[]> {
  const patterns = (furnishing ?? site?.furnishing)?.copy.map((path) => `:(glob)${path}`) ?? [];
  const args = ["ls-files", "--others", "-z", "--", ...patterns];
  const files = patterns.length > 0 ? await git.list(args) : [];
  const message = `${some(files)} did not leave this machine, so the workers' worktrees lack that. Have \`setup\` make it there, if the check needs it.`;
  return files.length > 0 ? [{ code: "files_not_sent", message }] : [];
}
