import { Git } from "../../adapters/git/git.ts";
import type { App } from "../../app/app.ts";
import { reach } from "../../app/shipping.ts";
import { explain } from "../../kernel/errors.ts";
import type { ChangeState } from "../change/machine/state.ts";
import { commits } from "./rehearse.ts";

/**
 * Tries what a change does last, and gives what would stop it. What it does first needs no
 * rehearsal: its worktree, set-up and baseline all come before its intake.
 */
export async function rehearseChange(
  app: App,
  { params, delivery }: ChangeState,
): Promise<string | null> {
  const { repo } = params.site;
  const git = Git.of(repo, app.env);
  // Where git knows no identity, a change commits under Drover's.
  const signs = (await git.ask(["config", "--type=bool", "commit.gpgsign"])) === "true";
  const signed = signs ? await commits(git, "HEAD") : null;
  if (signed?.status === "failed") return signed.message;
  if (delivery.forge.kind === "local") return null;
  return (await reach(app, repo, delivery.forge)).tryPush().then(
    () => null,
    (error: unknown) => explain(error).message,
  );
}
