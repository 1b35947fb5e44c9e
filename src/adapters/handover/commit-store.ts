import { randomUUID } from "node:crypto";
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { DroverError } from "../../kernel/errors.ts";
import { missingFrom, type Store } from "../files/store.ts";
import type { World } from "../files/world.ts";
import { QUIET_FETCH } from "../git/brought.ts";
import { type Git, runRef } from "../git/git.ts";
import { lastLines } from "../process/output.ts";
import { findLeaks } from "../proof/leaks.ts";
import type { Origin, Tip } from "./manifest.ts";

/** What moving a run between machines needs of this one. */
export interface HandoverServices {
  readonly world: World;
  readonly store: Store;
  /** The variables that sign git in to a remote. */
  signIn(remote: NonNullable<Origin["remote"]>): Promise<NodeJS.ProcessEnv>;
}

/** A repository's own refs. Each machine has its own ref for the tip, which is not among them. */
export async function refsOf(
  git: Git,
  patterns: readonly string[],
): Promise<Record<string, string>> {
  const listed = await git.run(["for-each-ref", "--format=%(refname) %(objectname)", ...patterns]);
  const refs = listed
    .split("\n")
    .filter((line) => line && !/^refs\/drover\/\w+\/handover /.test(line));
  return Object.fromEntries(refs.map((line) => line.split(" ")));
}

export async function setRefs(git: Git, refs: Readonly<Record<string, string>>): Promise<void> {
  const updates = Object.entries(refs).map(([ref, commit]) => `update ${ref}\0${commit}\0\0`);
  await git.run(["update-ref", "--stdin", "-z"], updates.join(""));
}

/** Where a run's commits are kept while no one machine can be trusted to last. */
export class CommitStore {
  readonly #services: HandoverServices;
  readonly #run: string;
  readonly #remote: Origin["remote"];
  readonly #ref: string;

  constructor(services: HandoverServices, run: string, { remote }: Origin) {
    this.#services = services;
    this.#run = run;
    this.#remote = remote;
    this.#ref = runRef(run, "handover");
  }

  /** Each tenure has a ref of its own, so a worker that was given up for lost overwrites nothing. */
  async put(git: Git, last: Tip | null, commits: readonly string[], tenure: number): Promise<Tip> {
    const parents = [...(last ? [last.commit] : []), ...commits];
    const what = { tree: `${parents[0]}^{tree}`, parents, message: `Hand-over of ${this.#run}` };
    const commit = await git.keep(this.#ref, what);
    // A push takes every ancestor along, so once one tip is kept back, all later ones are.
    const isOpen = this.#remote && last?.commit === last?.pushed?.commit;
    if (isOpen && !(await this.#addsSecret(git, commit, last))) {
      const ref = `${this.#ref}-${tenure}`;
      const flags = ["--quiet", "--force", "--no-follow-tags", "--recurse-submodules=no"];
      await this.#reach(git, ["push", ...flags], `${commit}:${ref}`);
      return { commit, pushed: { commit, ref } };
    }
    const before = last?.commit ?? "";
    const bundle = await this.#bundle(git, before);
    await this.#services.store.write(
      `bundles/${commit}`,
      Buffer.concat([Buffer.from(`${before}\n`), bundle]),
    );
    return { commit, pushed: last?.pushed ?? null };
  }

  /** Brings a tip, and all that it holds, into a repository. */
  async get(git: Git, { commit, pushed }: Tip): Promise<void> {
    if (pushed && !(await git.commitOf(pushed.commit))) await this.#getPushed(git, pushed);
    if (commit !== pushed?.commit) await this.#unbundle(git, commit);
  }

  /**
   * Removes the run's refs from the remote, once the store has all of its tip that the remote's
   * default branch lacks. So `get` still gives the same.
   */
  async retire(git: Git, { pushed }: Tip): Promise<void> {
    if (!pushed) return;
    const listed = await this.#reach(git, ["ls-remote"], `${this.#ref}-*`);
    const found = listed.split("\n").map((line) => line.split("\t"));
    const refs = new Map(found.flatMap(([commit, ref]) => (ref ? [[ref, commit]] : [])));
    // Either they are gone, or a later hand-over has been pushed since this tip was read.
    if (refs.get(pushed.ref) !== pushed.commit) return;
    await this.get(git, { commit: pushed.commit, pushed });
    await this.#fetch(git, "HEAD");
    const kept = await git.run(["rev-parse", this.#ref]);
    await git.run(["update-ref", this.#ref, pushed.commit]);
    await this.#services.store.write(`retired/${pushed.commit}`, await this.#bundle(git, kept));
    const leases = [...refs].map(([ref, commit]) => `--force-with-lease=${ref}:${commit}`);
    await this.#reach(
      git,
      ["push", "--quiet", ...leases],
      ...[...refs.keys()].map((ref) => `:${ref}`),
    );
  }

  async #getPushed(git: Git, { commit, ref }: NonNullable<Tip["pushed"]>): Promise<void> {
    try {
      await this.#fetch(git, ref);
    } catch (error) {
      const bundle = await this.#services.store.read(`retired/${commit}`);
      if (!bundle) throw error;
      await this.#fetch(git, "HEAD");
      await this.#fetchBundles(git, [bundle]);
    }
    const message = `${ref} on the remote no longer holds this run's commit ${commit}. Push that ref back from a machine that has it, then resume.`;
    if (!(await git.commitOf(commit))) throw new DroverError("handover_missing", message);
  }

  async #addsSecret(git: Git, commit: string, last: Tip | null): Promise<boolean> {
    const known = [last?.commit ?? "--remotes"];
    return (await findLeaks(git, this.#services.world.secrets, commit, known)).length > 0;
  }

  /** A bundle's first line names the one before it. */
  async #unbundle(git: Git, last: string): Promise<void> {
    const { store } = this.#services;
    const bundles: Buffer[] = [];
    for (let commit = last; commit !== "" && !(await git.commitOf(commit)); ) {
      const bytes = await store.read(`bundles/${commit}`);
      if (!bytes) throw missingFrom(store, `bundles/${commit}`);
      const end = bytes.indexOf("\n");
      bundles.unshift(bytes.subarray(end + 1));
      commit = bytes.toString("latin1", 0, end);
    }
    await this.#fetchBundles(git, bundles);
  }

  /** All that the run's ref holds, without what `known` does if that names a commit. */
  #bundle(git: Git, known: string): Promise<Buffer> {
    return this.#withFile(async (file) => {
      await git.run([
        "bundle",
        "create",
        "--quiet",
        file,
        this.#ref,
        ...(known ? [`^${known}`] : []),
      ]);
      return readFile(file);
    });
  }

  #fetchBundles(git: Git, bundles: readonly Buffer[]): Promise<void> {
    return this.#withFile(async (file) => {
      for (const bundle of bundles) {
        await writeFile(file, bundle);
        await git.run(["fetch", ...QUIET_FETCH, "--", file, `+${this.#ref}:${this.#ref}`]);
      }
    });
  }

  async #fetch(git: Git, ref: string): Promise<void> {
    await this.#reach(
      git,
      ["fetch", ...QUIET_FETCH, "--no-recurse-submodules"],
      `+${ref}:${this.#ref}`,
    );
  }

  async #reach(git: Git, command: readonly string[], ...refspecs: string[]): Promise<string> {
    const remote = this.#remote;
    if (!remote) return "";
    const signedIn = git.with(await this.#services.signIn(remote));
    const { ok, stdout, stderr } = await signedIn.attempt([
      ...command,
      "--",
      remote.url,
      ...refspecs,
    ]);
    if (ok) return stdout;
    const message = `Git could not ${command[0]} this run's work, which travels as refs/drover/* on ${remote.url}:\n${this.#services.world.redact(lastLines(stderr))}\nCheck the network and this machine's credentials, then try again. With \`forge.push: false\` a new run's work goes to the bucket instead.`;
    throw new DroverError("handover_failed", message);
  }

  async #withFile<T>(work: (file: string) => Promise<T>): Promise<T> {
    const { cacheDir } = this.#services.world;
    const file = join(cacheDir, `${randomUUID()}.bundle`);
    await mkdir(cacheDir, { recursive: true });
    return work(file).finally(() => rm(file, { force: true }));
  }
}
