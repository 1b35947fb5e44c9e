import { posix } from "node:path";
import type { Site } from "../../steps/workspace.ts";
import { isCache, isSecret } from "../git/capture.ts";
import type { Git } from "../git/git.ts";

/** Besides `.env` and its variants, which `isSecret` knows. */
const KIN = /^(\.envrc|\.dev\.vars|\.flaskenv|[\w.-]+\.env)$/;

/** The untracked files of variables in the user's checkout, which `git` is in. */
export async function envFilesIn(git: Git): Promise<string[]> {
  // The checkout that a run began in may have been removed since.
  if ((await git.run(["rev-parse", "--is-inside-work-tree"])) !== "true") return [];
  const others = ["ls-files", "--others", "--exclude-standard", "-z"];
  // A folder that is ignored whole is not entered.
  const lists = await Promise.all([git.list(others), git.list([...others, "-i", "--directory"])]);
  return lists.flat().filter((path) => {
    const name = posix.basename(path);
    return !path.endsWith("/") && !isCache(path) && (isSecret(name) || KIN.test(name));
  });
}

/** Those that a run's checkouts do not get. */
export async function uncopiedEnvFiles(git: Git, { furnishing }: Site): Promise<string[]> {
  const files = await envFilesIn(git);
  if (files.length === 0 || furnishing.copy.length === 0) return files;
  const patterns = furnishing.copy.flatMap((path) => [`:(glob)${path}`, `:(glob)${path}/**`]);
  const copied = new Set(await git.list(["ls-files", "--others", "-z", "--", ...patterns]));
  return files.filter((path) => !copied.has(path));
}
