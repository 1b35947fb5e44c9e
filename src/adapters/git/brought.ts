import { type Git, runRef } from "./git.ts";

export const QUIET_FETCH = [
  "--quiet",
  "--no-tags",
  "--no-write-fetch-head",
  "--no-auto-maintenance",
];

/** From another repository on this machine. No ref holds it until the caller sets one. False if it was there already. */
export async function fetchCommit(into: Git, from: Git, commit: string): Promise<boolean> {
  if (await into.commitOf(commit)) return false;
  const fetch = ["-c", "protocol.version=2", "fetch", ...QUIET_FETCH, "--no-recurse-submodules"];
  await into.run([...fetch, "--", from.cwd, commit]);
  return true;
}

/** A run's branch in the person's repository, where workers made its commits in a copy. */
export class BroughtBranch {
  readonly #git: Git;
  readonly #ref: string;
  /** Where Drover last put the branch. */
  readonly #mark: string;

  constructor(git: Git, run: string, branch: string) {
    this.#git = git;
    this.#ref = `refs/heads/${branch}`;
    this.#mark = runRef(run, "fetched");
  }

  async standing(): Promise<{ tip: string | null; isTheirs: boolean; isCheckedOut: boolean }> {
    const format = "--format=%(refname) %(objectname) %(if)%(worktreepath)%(then)out%(end)";
    const listed = await this.#git.run(["for-each-ref", format, this.#ref, this.#mark]);
    const rows = listed.split("\n").map((line) => line.split(" "));
    const [, tip = null, out] = rows.find(([ref]) => ref === this.#ref) ?? [];
    const [, mark] = rows.find(([ref]) => ref === this.#mark) ?? [];
    return { tip, isTheirs: tip !== null && tip !== mark, isCheckedOut: Boolean(out) };
  }

  /** Fails unless it is still at `from`. */
  async move(commit: string, from: string | null): Promise<void> {
    const old = from ?? "0".repeat(commit.length);
    const updates = `update ${this.#ref}\0${commit}\0${old}\0update ${this.#mark}\0${commit}\0\0`;
    await this.#git.run(["update-ref", "--stdin", "-z"], updates);
  }
}
