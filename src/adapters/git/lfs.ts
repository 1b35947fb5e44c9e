import type { Git } from "./git.ts";

export async function usesLfs(git: Git, commit: string): Promise<boolean> {
  const pattern = ["-E", "^[^#]*filter=lfs", commit, "--", ":(glob)**/.gitattributes"];
  return (await git.ask(["grep", "--quiet", ...pattern])) !== null;
}
