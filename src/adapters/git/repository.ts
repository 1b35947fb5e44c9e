import { existsSync } from "node:fs";
import { InputError } from "../../kernel/errors.ts";
import { remedy } from "../../kernel/remedy.ts";
import type { Repository } from "../../steps/workspace.ts";
import { Git } from "./git.ts";

export interface Location extends Repository {
  /** Where the command was given, relative to the root; empty at the root. */
  readonly dir: string;
}

export async function findRepository(
  cwd: string,
  env: NodeJS.ProcessEnv,
): Promise<Location | null> {
  if (!existsSync(cwd)) {
    throw new InputError("no_repository", `There is no folder ${cwd}. Check its path.`, {
      remedies: [remedy("Name another", "repeat_with", { repo: null })],
    });
  }
  const asked = ["--show-toplevel", "--git-common-dir", "--show-prefix"];
  const answer = await Git.at(cwd, env).ask(["rev-parse", "--path-format=absolute", ...asked]);
  const [root, gitDir, prefix = ""] = answer?.split("\n") ?? [];
  return root && gitDir ? { root, gitDir, dir: prefix.replace(/\/$/, "") } : null;
}

/** The repository, with the folder of it that `cwd` is in. From anywhere else, that is its top. */
export async function locationIn(
  repo: Repository,
  cwd: string,
  env: NodeJS.ProcessEnv,
): Promise<Location> {
  const here = await findRepository(cwd, env);
  return { ...repo, dir: here?.root === repo.root ? here.dir : "" };
}

export async function requireRepository(cwd: string, env: NodeJS.ProcessEnv): Promise<Location> {
  const location = await findRepository(cwd, env);
  if (location) return location;
  const { stderr } = await Git.at(cwd, env).attempt(["rev-parse", "--git-dir"]);
  // As for one that another user owns, where git itself says what to do.
  if (stderr.includes("safe.directory"))
    throw new InputError("no_repository", `Git will not use ${cwd}:\n${stderr.trim()}`);
  const message = `${cwd} is not inside a git repository that you can use. Go to one, name one, or make one with \`git init\`.`;
  throw new InputError("no_repository", message, {
    remedies: [remedy("Name a repository", "repeat_with", { repo: null })],
  });
}
