import { existsSync } from "node:fs";
import { chmod } from "node:fs/promises";
import { join } from "node:path";
import { explain, type Reason } from "../../kernel/errors.ts";
import { readText, writeDurably } from "../files/durable.ts";
import { hashOf, readBytes } from "../files/store.ts";
import { BroughtBranch } from "../git/brought.ts";
import { Git } from "../git/git.ts";
import { CommitStore, type HandoverServices, setRefs } from "./commit-store.ts";
import { remakeOwn } from "./copy.ts";
import { COPY, restoreFile, saveFiles } from "./folder.ts";
import { getManifest, type Manifest, type Origin } from "./manifest.ts";

type Files = Manifest["files"];

interface Stamp {
  /** The manifests whose files, and whose commits, were last brought. */
  readonly brought: { readonly files?: string; readonly commits?: string };
  /** As the workers last had them. */
  readonly theirs: Files;
  /** As they were last written or sent from here. A file that differs has been edited since. */
  readonly ours: Files;
}

const isDocument = (path: string): boolean => path.startsWith("documents/");

/** A person's copy of a run's folder and branch. What they have edited there is never overwritten. */
export class Mirror {
  readonly #services: HandoverServices;
  readonly #run: string;
  readonly #dir: string;

  constructor(services: HandoverServices, run: string) {
    this.#services = services;
    this.#run = run;
    this.#dir = services.world.runDir(run);
  }

  /** Stores the documents that a new run begins with. */
  async begin(): Promise<Files> {
    const files = await saveFiles(this.#services.store, this.#dir, {}, isDocument);
    await this.#write({ brought: {}, theirs: files, ours: files });
    return files;
  }

  async withEdits(send: (edits: Files | undefined) => Promise<void>): Promise<void> {
    const { ours } = await this.#read();
    const now = await saveFiles(this.#services.store, this.#dir, ours, isDocument);
    const edited = Object.entries(now).filter(([path, hash]) => hash !== ours[path]);
    if (edited.length === 0) return send(undefined);
    const edits = Object.fromEntries(edited);
    await send(edits);
    const stamp = await this.#read();
    await this.#write({ ...stamp, ours: { ...stamp.ours, ...edits } });
  }

  async bringFiles(handover: { manifest: string }): Promise<void> {
    const stamp = await this.#read();
    if (stamp.brought.files === handover.manifest) return;
    const { files } = await getManifest(this.#services.store, handover);
    const ours = { ...stamp.ours };
    for (const [path, hash] of Object.entries(files)) {
      // Git's config can name programs to run, so none is taken from another machine.
      if (hash === stamp.theirs[path] || path.startsWith(`${COPY}/`) || path.includes(".git/"))
        continue;
      const here = isDocument(path) ? await readBytes(join(this.#dir, path)) : null;
      if (here && ![hash, ours[path]].includes(hashOf(here))) continue;
      await restoreFile(this.#services.store, this.#dir, path, hash);
      if (path === "link") await chmod(join(this.#dir, path), 0o600);
      ours[path] = hash;
    }
    await this.#write({
      brought: { ...stamp.brought, files: handover.manifest },
      theirs: files,
      ours,
    });
  }

  /** Gives what kept the run's branch from the person's repository, if anything did. */
  async bringCommits(origin: Origin, handover: { manifest: string }): Promise<Reason | null> {
    const stamp = await this.#read();
    const { repo, isOwn } = origin;
    if (!repo || stamp.brought.commits === handover.manifest) return null;
    try {
      const manifest = await getManifest(this.#services.store, handover);
      if (isOwn) await remakeOwn(this.#services, repo.root, { run: this.#run, origin, manifest });
      else if (existsSync(repo.root)) {
        const git = Git.of(repo, this.#services.world.env);
        const obstacle = await this.#fetch(git, origin, manifest);
        if (obstacle) return obstacle;
      }
    } catch (error) {
      const message = `Its commits are not in your repository yet. ${explain(error).message}`;
      return { code: "branch_not_fetched", message };
    }
    await this.#write({ ...stamp, brought: { ...stamp.brought, commits: handover.manifest } });
    return null;
  }

  async #fetch(git: Git, origin: Origin, { tip, refs }: Manifest): Promise<Reason | null> {
    if (!tip) return null;
    await new CommitStore(this.#services, this.#run, origin).get(git, tip);
    const own = Object.entries(refs).filter(([ref]) => ref.startsWith("refs/drover/"));
    await setRefs(git, Object.fromEntries(own));

    const commit = refs[`refs/heads/${origin.branch}`];
    if (!commit || !origin.branch) return null;
    const branch = new BroughtBranch(git, this.#run, origin.branch);
    const { tip: here, isTheirs, isCheckedOut } = await branch.standing();
    if (commit === here) return null;
    if (!isTheirs && !isCheckedOut) {
      await branch.move(commit, here);
      return null;
    }
    const why = isTheirs ? "has commits of your own" : "is checked out";
    const message = `Your ${origin.branch} ${why}, so it was left as it is. The run's own is at ${commit}.`;
    return { code: "branch_not_fetched", message };
  }

  async #read(): Promise<Stamp> {
    const text = await readText(join(this.#dir, "mirror.json"));
    return text === null ? { brought: {}, theirs: {}, ours: {} } : (JSON.parse(text) as Stamp);
  }

  #write(stamp: Stamp): Promise<void> {
    return writeDurably(join(this.#dir, "mirror.json"), JSON.stringify(stamp));
  }
}
