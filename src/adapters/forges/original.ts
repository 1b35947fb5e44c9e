import type { EffectContext } from "../../kernel/effect.ts";
import { DroverError } from "../../kernel/errors.ts";
import type { Repository } from "../../steps/workspace.ts";
import type { World } from "../files/world.ts";
import { BroughtBranch, fetchCommit } from "../git/brought.ts";
import { Git } from "../git/git.ts";
import { LocalForge } from "./local.ts";

/** The person's repository, as the forge of a worker on the same machine, which works in a copy. */
export class OriginalForge extends LocalForge {
  readonly #copy: Git;
  readonly #git: Git;
  readonly #branch: string;
  readonly #brought: BroughtBranch;

  constructor(
    world: World,
    copy: Repository,
    { repo, branch }: NonNullable<Repository["original"]>,
    context: EffectContext,
  ) {
    super(world, repo, context);
    this.#copy = Git.at(copy.root, world.env, context.run);
    this.#git = Git.of(repo, world.env, context.run);
    this.#branch = branch;
    this.#brought = new BroughtBranch(this.#git, context.run, branch);
  }

  override async tip(branch: string): Promise<string | null> {
    if (branch === this.#branch) await this.#catchUp();
    const tip = await super.tip(branch);
    if (tip) await fetchCommit(this.#copy, this.#git, tip);
    return tip;
  }

  /** A run pushes no branch but its own to a local forge. */
  override async push(
    branch: string,
    commit: string,
    expected: string | null,
  ): Promise<"pushed" | "moved"> {
    const { tip, isCheckedOut } = await this.#brought.standing();
    if (tip === commit) return "pushed";
    if (tip !== expected) return "moved";
    if (isCheckedOut) {
      const message = `${branch} is checked out in your repository. Switch that checkout to another branch, then resume.`;
      throw new DroverError("branch_in_use", message);
    }
    await this.#move(commit, tip);
    return "pushed";
  }

  /** What Drover itself left on the branch earlier must not be taken for a person's commits. */
  async #catchUp(): Promise<void> {
    const { tip, isTheirs, isCheckedOut } = await this.#brought.standing();
    const own = await this.#copy.commitOf(`refs/heads/${this.#branch}`);
    if (tip && own && own !== tip && !isTheirs && !isCheckedOut) await this.#move(own, tip);
  }

  async #move(commit: string, from: string | null): Promise<void> {
    await fetchCommit(this.#git, this.#copy, commit);
    await this.#brought.move(commit, from);
  }
}
